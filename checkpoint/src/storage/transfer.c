#include "storage/transfer.h"

#include "clock.h"

static void write_through(Transfer *transfer, Pacer pacer) {
  const Disk *disk = transfer->disk;
  const bool written = ckpt_disk_write(disk, transfer->key, transfer->header, transfer->payload,
                                       pacer, &transfer->written, &transfer->failure);
  transfer->on_disk = ckpt_seconds();
  if (written && disk->last_tier == TIER_ARCHIVE &&
      ckpt_disk_archive(disk, transfer->key, pacer, &transfer->mishap))
    transfer->tier = TIER_ARCHIVE;
}

static void read_nearest(Transfer *transfer, Pacer pacer) {
  const Disk *disk = transfer->disk;
  const Key key = transfer->key;
  Failure *failure = &transfer->failure;
  transfer->tier = ckpt_disk_has(disk, TIER_DISK, key) ? TIER_DISK : disk->last_tier;
  if (ckpt_disk_read(disk, transfer->tier, key, transfer->payload, pacer, failure) ||
      transfer->tier == TIER_ARCHIVE || !ckpt_disk_has(disk, TIER_ARCHIVE, key))
    return;
  transfer->mishap = *failure;
  transfer->tier = TIER_ARCHIVE;
  *failure = (Failure){0};
  ckpt_disk_read(disk, TIER_ARCHIVE, key, transfer->payload, pacer, failure);
}

void ckpt_transfer_carry_out(Transfer *transfer, Pacer pacer) {
  transfer->start = ckpt_seconds();
  switch (transfer->kind) {
  case TRANSFER_WRITE:
    write_through(transfer, pacer);
    break;
  case TRANSFER_READ:
    read_nearest(transfer, pacer);
    break;
  case TRANSFER_REMOVE:
    transfer->tier = transfer->disk->last_tier;
    if (!ckpt_disk_remove(transfer->disk, transfer->key))
      ckpt_fail(&transfer->failure, CKPT_ERROR_IO, "there was no file to remove");
    break;
  }
  transfer->end = ckpt_seconds();
}
