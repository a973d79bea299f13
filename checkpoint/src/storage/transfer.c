#include "storage/transfer.h"

#include "clock.h"

bool ckpt_transfer_moves(const Transfer *transfer) {
  return transfer->kind == TRANSFER_WRITE && transfer->disk->moves_files &&
         transfer->key.kind != RECORD_TAPE;
}

// State 0 cannot be recomputed, and stays on both tiers.
static void leave_disk(const Transfer *transfer) {
  if (!ckpt_keys_are_same(transfer->key, (Key){RECORD_STATE, 0}))
    ckpt_layout_remove(transfer->disk, TIER_DISK, transfer->key);
}

void ckpt_transfer_conclude(const Transfer *transfer) {
  if (ckpt_transfer_moves(transfer) && transfer->disk->group.count > 1) leave_disk(transfer);
}

static void write_through(Transfer *transfer, Pacer pacer) {
  const Disk *disk = transfer->disk;
  const Site target = ckpt_layout_target(disk, TIER_DISK, transfer->key, transfer->step);
  const bool written = ckpt_disk_write(disk, target, transfer->header, transfer->payload, pacer,
                                       &transfer->written, &transfer->failure);
  transfer->on_disk = ckpt_seconds();
  if (!written || !ckpt_transfer_moves(transfer) ||
      !ckpt_disk_archive(disk, transfer->key, pacer, &transfer->mishap))
    return;
  transfer->tier = TIER_ARCHIVE;
  if (disk->group.count == 1) leave_disk(transfer);
}

static bool read_from(Transfer *transfer, Tier tier, Pacer pacer) {
  const Disk *disk = transfer->disk;
  const Site source = ckpt_layout_source(disk, tier, transfer->key, transfer->step, disk->rank);
  transfer->tier = tier;
  transfer->failure = (Failure){0};
  return ckpt_disk_read(disk, source, &transfer->header, transfer->payload, pacer,
                        &transfer->failure);
}

static void read_nearest(Transfer *transfer, Pacer pacer) {
  const Disk *disk = transfer->disk;
  const Key key = transfer->key;
  const bool is_near = key.kind == RECORD_TAPE || ckpt_layout_has(disk, TIER_DISK, key, disk->rank);
  if (read_from(transfer, is_near ? TIER_DISK : disk->last_tier, pacer) ||
      transfer->tier == TIER_ARCHIVE || !ckpt_layout_has(disk, TIER_ARCHIVE, key, disk->rank))
    return;
  transfer->mishap = transfer->failure;
  read_from(transfer, TIER_ARCHIVE, pacer);
}

static void remove_from(Transfer *transfer, Tier first, Tier last) {
  bool removed = false;
  transfer->tier = last;
  for (Tier tier = first; tier <= last; tier++)
    removed |= ckpt_layout_remove(transfer->disk, tier, transfer->key);
  if (!removed) ckpt_fail(&transfer->failure, CKPT_ERROR_IO, "there was no file to remove");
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
  case TRANSFER_COPY:
    transfer->tier = TIER_ARCHIVE;
    ckpt_disk_archive(transfer->disk, transfer->key, pacer, &transfer->failure);
    break;
  case TRANSFER_REMOVE:
    remove_from(transfer, TIER_DISK, transfer->disk->last_tier);
    break;
  case TRANSFER_REMOVE_FROM_DISK:
    remove_from(transfer, TIER_DISK, TIER_DISK);
    break;
  case TRANSFER_REMOVE_FROM_ARCHIVE:
    remove_from(transfer, TIER_ARCHIVE, TIER_ARCHIVE);
    break;
  }
  transfer->end = ckpt_seconds();
}
