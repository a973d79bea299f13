#include "levels/archive.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "levels/strides.h"
#include "run/events.h"

static Archive *archive_of(const ckpt_handle *handle) {
  return handle->budget.has_three_levels ? &handle->strides->archive : NULL;
}

bool ckpt_archive_open(ckpt_handle *handle) {
  Archive *archive = archive_of(handle);
  if (!archive) return true;
  Disk *disk = &handle->strides->disk;
  if (disk->last_tier != TIER_ARCHIVE)
    return ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT,
                     "three levels need an archive that is not the disk tier's own directory");
  disk->moves_files = false;
  archive->channel.transfer.disk = disk;
  return ckpt_worker_create(NULL, &archive->channel.worker, &handle->failure);
}

void ckpt_archive_close(ckpt_handle *handle, bool finishes) {
  Archive *archive = archive_of(handle);
  if (!archive) return;
  Channel *channel = &archive->channel;
  if (!finishes) ckpt_channel_cancel(channel);
  if (channel->worker) ckpt_worker_hurry(channel->worker);
  ckpt_channel_wait(handle, channel);
  ckpt_worker_destroy(&channel->worker);
  free(archive->kept);
}

bool ckpt_archive_adopt(ckpt_handle *handle, Key key) {
  Archive *archive = archive_of(handle);
  if (!archive || ckpt_archive_has(handle, key)) return true;
  handle->vote_is_due = true;
  Key *kept = ckpt_array_reserve(archive->kept, &archive->capacity, archive->count + 1, sizeof key,
                                 &handle->failure);
  if (!kept) return false;
  archive->kept = kept;
  kept[archive->count++] = key;
  return true;
}

bool ckpt_archive_has(const ckpt_handle *handle, Key key) {
  const Archive *archive = archive_of(handle);
  for (int64_t i = archive ? archive->count - 1 : NONE; i >= 0; i--)
    if (ckpt_keys_are_same(archive->kept[i], key)) return true;
  return false;
}

static bool is_copying(const Archive *archive, Key key) {
  return archive->channel.unjudged && ckpt_keys_are_same(archive->channel.transfer.key, key);
}

static Key *offer_for(Archive *archive, Key key) {
  if (key.kind == RECORD_STATE)
    return &archive->offers[key.step == 0 ? OFFER_ORIGIN : OFFER_SNAPSHOT];
  return &archive->offers[key.kind == RECORD_FINAL ? OFFER_FINAL : OFFER_ADJOINT];
}

bool ckpt_archive_wants(const ckpt_handle *handle, Key key) {
  Archive *archive = archive_of(handle);
  return archive && (is_copying(archive, key) || ckpt_keys_are_same(*offer_for(archive, key), key));
}

void ckpt_archive_offer(ckpt_handle *handle, Key key) {
  Archive *archive = archive_of(handle);
  const bool is_of_use = key.step > 0 || handle->demand.reversed;
  if (archive && is_of_use && !is_copying(archive, key) && !ckpt_archive_has(handle, key))
    *offer_for(archive, key) = key;
}

void ckpt_archive_remove_from_disk(ckpt_handle *handle, Key key) {
  Archive *archive = archive_of(handle);
  if (!archive) return;
  if (ckpt_keys_are_same(*offer_for(archive, key), key)) *offer_for(archive, key) = (Key){0};
  if (is_copying(archive, key))
    archive->leaves_disk = true;
  else
    ckpt_removals_start(handle, TRANSFER_REMOVE_FROM_DISK, key);
}

static void drop(ckpt_handle *handle, Archive *archive, int64_t index) {
  Key *key = &archive->kept[index];
  ckpt_removals_start(handle, TRANSFER_REMOVE_FROM_ARCHIVE, *key);
  memmove(key, key + 1, (size_t)(--archive->count - index) * sizeof *key);
}

void ckpt_archive_release(ckpt_handle *handle, int64_t state) {
  Archive *archive = archive_of(handle);
  for (int64_t i = archive ? archive->count - 1 : NONE; i >= 0; i--) {
    const Key key = archive->kept[i];
    if (key.kind == RECORD_STATE ? key.step >= state && key.step > 0
                                 : key.kind == RECORD_ADJOINT && key.step > state)
      drop(handle, archive, i);
  }
}

void ckpt_archive_forget_adjoint(ckpt_handle *handle) {
  Archive *archive = archive_of(handle);
  for (int64_t i = archive ? archive->count - 1 : NONE; i >= 0; i--)
    if (archive->kept[i].kind == RECORD_ADJOINT) drop(handle, archive, i);
}

static bool judge(ckpt_handle *handle, Archive *archive, TransferStatus status) {
  Channel *channel = &archive->channel;
  const Key key = channel->transfer.key;
  Failure loss;
  if (!ckpt_channel_judge(handle, channel, status, &loss)) return false;
  if (archive->leaves_disk) ckpt_archive_remove_from_disk(handle, key);
  archive->leaves_disk = false;
  if (loss.status != CKPT_OK) {
    if (!channel->stranded) ckpt_event_warning(handle, key.step, &loss, UNARCHIVED);
    channel->stranded = true;
    return ckpt_remove_failed_write(handle, TRANSFER_REMOVE_FROM_ARCHIVE, key);
  }
  if (!ckpt_archive_adopt(handle, key)) return false;
  if (key.kind == RECORD_ADJOINT) ckpt_archive_release(handle, key.step);
  while (!handle->demand.reversed && archive->count > FORWARD_ONLY_KEPT) drop(handle, archive, 0);
  return true;
}

void ckpt_archive_watch(ckpt_handle *handle, Vote *vote) {
  Archive *archive = archive_of(handle);
  if (archive) ckpt_channel_watch(handle, &archive->channel, &vote->archive);
}

bool ckpt_archive_tend(ckpt_handle *handle, const Vote *vote) {
  Archive *archive = archive_of(handle);
  if (!archive || vote->archive.busy) return true;
  if (archive->channel.unjudged && !judge(handle, archive, vote->archive)) return false;
  for (Key *offer = archive->offers; offer < archive->offers + OFFERS; offer++) {
    if (!offer->kind) continue;
    ckpt_channel_start(handle, &archive->channel, TRANSFER_COPY, *offer, (Header){0});
    *offer = (Key){0};
    break;
  }
  return true;
}

bool ckpt_archive_flush(ckpt_handle *handle) {
  Archive *archive = archive_of(handle);
  if (!archive) return true;
  ckpt_worker_hurry(archive->channel.worker);
  do {
    Vote vote = {0};
    ckpt_channel_wait(handle, &archive->channel);
    ckpt_archive_watch(handle, &vote);
    if (!ckpt_vote(handle, &vote) || !ckpt_archive_tend(handle, &vote)) return false;
  } while (archive->channel.unjudged);
  return true;
}
