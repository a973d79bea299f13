#include "levels/levels.h"

#include <stdlib.h>

#include "array.h"
#include "levels/sharing.h"
#include "levels/strides.h"
#include "levels/tiers.h"

static bool open_channel(ckpt_handle *handle, Channel *channel, int64_t bytes) {
  Strides *strides = handle->strides;
  *channel = (Channel){.worker = strides->worker, .transfer.disk = &strides->disk};
  channel->buffer = malloc((size_t)ckpt_max(bytes, 1));
  if (!channel->buffer) return ckpt_fail_memory(&handle->failure, (double)bytes, "a snapshot");
  handle->buffer_bytes += bytes;
  return true;
}

static bool open_channels(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  const Budget *budget = &handle->budget;
  if (!ckpt_worker_create(NULL, &strides->worker, &handle->failure)) return false;
  for (int i = 0; i < REMOVALS; i++)
    strides->removals.channels[i] =
        (Channel){.worker = strides->worker, .transfer.disk = &strides->disk};
  return open_channel(handle, &strides->states, ckpt_budget_state_buffer(budget, handle->sizes)) &&
         open_channel(handle, &strides->adjoint,
                      ckpt_budget_adjoint_buffer(budget, handle->sizes, handle->demand.reversed));
}

bool ckpt_levels_open(ckpt_handle *handle) {
  Failure *failure = &handle->failure;
  Strides *strides = handle->strides = calloc(1, sizeof *strides);
  if (!strides) return ckpt_fail_memory(failure, sizeof *strides, "the list of strides");
  strides->buffered = strides->spare = strides->tail.first = strides->saves.state = NONE;
  Disk *disk = &strides->disk;
  if (!ckpt_tiers_open(handle, handle->budget.resumable, disk)) return false;
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++) {
    if (!ckpt_record_list_contents(&handle->regions, kind, &disk->contents[kind], failure))
      return false;
    if (ckpt_record_preamble_bytes(disk->contents[kind], disk->notes) > PREAMBLE_LIMIT)
      return ckpt_fail(failure, CKPT_ERROR_ARGUMENT, "the fingerprint is too long");
  }
  // Each rank's share of the cap is in proportion to its snapshot, so that all finish together.
  if (handle->sizes.state > 0)
    disk->bytes_per_second =
        handle->options.bandwidth * ((double)handle->sizes.state / handle->total_state_bytes);
  return open_channels(handle) && ckpt_archive_open(handle) && ckpt_spool_open(handle) &&
         ckpt_vote(handle, NULL) && ckpt_share_files(handle, disk) &&
         ckpt_allreduce_sum(handle, ckpt_layout_plain_bytes(disk, RECORD_STATE),
                            &strides->total_file_bytes) &&
         (!ckpt_spools(handle) || ckpt_allreduce_sum(handle, ckpt_layout_room(disk, RECORD_TAPE),
                                                     &strides->spool.total_entry_bytes));
}

static void stop_worker(ckpt_handle *handle, bool finishes_writes) {
  Strides *strides = handle->strides;
  Channel *channels[] = {&strides->states, &strides->adjoint};
  for (int i = 0; i < 2; i++)
    if (!finishes_writes || channels[i]->transfer.kind != TRANSFER_WRITE)
      ckpt_channel_cancel(channels[i]);
  ckpt_worker_hurry(strides->worker);
  for (int i = 0; i < 2; i++) ckpt_channel_wait(handle, channels[i]);
  ckpt_removals_finish(handle);
  ckpt_worker_destroy(&strides->worker);
}

void ckpt_levels_close(ckpt_handle *handle, Ending ending) {
  Strides *strides = handle->strides;
  if (!strides) return;
  const bool named = handle->budget.resumable;
  const Disk *disk = &strides->disk;
  ckpt_spool_close(handle);
  ckpt_archive_close(handle, named && ending == END_KEEPING);
  if (strides->worker) stop_worker(handle, named && ending == END_KEEPING);
  for (Tier tier = TIER_DISK; !named && strides->count > 0 && tier <= disk->last_tier; tier++)
    ckpt_files_remove(&disk->tiers[tier], disk->tag, (Selection){disk->rank, .shares = disk->ranks},
                      &(Failure){0});
  if (!named) ckpt_tiers_close(handle);
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++)
    free((void *)disk->contents[kind].table);
  free(strides->states.buffer);
  free(strides->adjoint.buffer);
  ckpt_schedule_free(&strides->tail.schedule);
  free(strides->items);
  free(strides);
  handle->strides = NULL;
  handle->buffer_bytes = 0;
}
