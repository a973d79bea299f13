#include "levels/strides.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "levels/sharing.h"
#include "levels/tiers.h"
#include "run/application.h"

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
    strides->removals[i] = (Channel){.worker = strides->worker, .transfer.disk = &strides->disk};
  return open_channel(handle, &strides->states, ckpt_budget_state_buffer(budget, handle->sizes)) &&
         open_channel(handle, &strides->adjoint,
                      ckpt_budget_adjoint_buffer(budget, handle->sizes, handle->demand.reversed));
}

bool ckpt_strides_create(ckpt_handle *handle) {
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
  ckpt_strides_finish_removals(handle);
  ckpt_worker_destroy(&strides->worker);
}

void ckpt_strides_destroy(ckpt_handle *handle, Ending ending) {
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

// Most searches end at the last stride.
static int64_t count_before(const Strides *strides, int64_t state) {
  int64_t count = strides->count;
  while (count > 0 && strides->items[count - 1].start >= state) count--;
  return count;
}

Stride *ckpt_strides_before(const Strides *strides, int64_t state) {
  const int64_t count = count_before(strides, state);
  return count > 0 ? &strides->items[count - 1] : NULL;
}

bool ckpt_strides_insert(ckpt_handle *handle, Stride stride) {
  Strides *strides = handle->strides;
  handle->vote_is_due = true;
  Stride *items = ckpt_array_reserve(strides->items, &strides->capacity, strides->count + 1,
                                     sizeof stride, &handle->failure);
  if (!items) return false;
  strides->items = items;
  const int64_t place = count_before(strides, stride.start);
  memmove(&items[place + 1], &items[place], (size_t)(strides->count++ - place) * sizeof stride);
  items[place] = stride;
  return true;
}

void ckpt_strides_forget(Strides *strides, Stride *stride) {
  const Stride *end = strides->items + --strides->count;
  memmove(stride, stride + 1, (size_t)(end - stride) * sizeof *stride);
}

// A record names a snapshot before it, so that a resume notices if that one is gone. With three
// levels it may well be.
static int64_t previous_snapshot(const ckpt_handle *handle, int64_t step) {
  const Strides *strides = handle->strides;
  if (!handle->demand.reversed || handle->budget.has_three_levels) return NONE;
  for (int64_t i = strides->count - 1; i >= 0; i--)
    if (strides->items[i].whole && strides->items[i].start < step) return strides->items[i].start;
  return NONE;
}

void ckpt_strides_write(ckpt_handle *handle, Channel *channel, Key key) {
  const Checks *checks = &handle->checks;
  const int64_t before = ckpt_checks_before(checks, key.step);
  const Check check = before > 0 ? checks->items[before - 1] : (Check){.state = NONE};
  Header header = {{
      [WORD_PLANNED_STEPS] = handle->demand.steps,
      [WORD_STEPS_TAKEN] = handle->report.steps,
      [WORD_PREVIOUS] = previous_snapshot(handle, key.step),
      [WORD_ORIGIN_HASH] = (int64_t)handle->strides->origin_hash,
      [WORD_INEXACT] = checks->inexact ? handle->run_identity : 0,
      [WORD_CHECK_STATE] = check.state,
      [WORD_CHECK_HASH] = (int64_t)check.hash,
  }};
  memcpy(&header.words[WORD_CHECK_NORM], &check.norm, sizeof check.norm);
  ckpt_channel_start(handle, channel, TRANSFER_WRITE, key, header);
}

bool ckpt_strides_save(ckpt_handle *handle, Channel *channel, Key key) {
  ckpt_channel_wait(handle, channel);
  // No rank may write a state that another's output does not reach.
  if (!ckpt_call_flush(handle, key.step) || !ckpt_vote_if_due(handle) ||
      !ckpt_pack_record(handle, key.kind, channel->buffer))
    return false;
  ckpt_strides_write(handle, channel, key);
  return true;
}

void ckpt_strides_start_removal(ckpt_handle *handle, TransferKind kind, Key key) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->removals[strides->removal_count++ % REMOVALS];
  ckpt_channel_start(handle, channel, kind, key, (Header){0});
}

void ckpt_strides_finish_removals(ckpt_handle *handle) {
  for (int i = 0; i < REMOVALS; i++) ckpt_channel_wait(handle, &handle->strides->removals[i]);
}

void ckpt_strides_remove(ckpt_handle *handle, Key key) {
  if (handle->budget.has_three_levels)
    ckpt_archive_remove_from_disk(handle, key);
  else
    ckpt_strides_start_removal(handle, TRANSFER_REMOVE, key);
}

bool ckpt_strides_remove_failed(ckpt_handle *handle, TransferKind kind, Key key) {
  ckpt_strides_start_removal(handle, kind, key);
  ckpt_strides_finish_removals(handle);
  return ckpt_vote(handle, NULL);
}

void ckpt_strides_count_files(Strides *strides, Stride *stride, int64_t file_bytes) {
  const bool is_on_both_tiers = stride->start == 0 && strides->disk.moves_files;
  stride->bytes = file_bytes * (1 + is_on_both_tiers);
  strides->kept_bytes += stride->bytes;
}

void ckpt_strides_remove_files(ckpt_handle *handle, Stride *stride) {
  handle->strides->kept_bytes -= stride->bytes;
  stride->bytes = 0;
  ckpt_strides_remove(handle, (Key){RECORD_STATE, stride->start});
}

void ckpt_strides_release(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  for (; strides->count > 1 && ckpt_strides_latest(strides)->start >= state; strides->count--)
    ckpt_strides_remove_files(handle, ckpt_strides_latest(strides));
}

bool ckpt_strides_report(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  ckpt_report *report = &handle->report;
  int64_t *lengths = ckpt_array_reserve(handle->stride_lengths, &handle->stride_capacity,
                                        strides->count + 1, sizeof *lengths, &handle->failure);
  if (!lengths) return false;
  report->strides = handle->stride_lengths = lengths;
  report->stride_count = 0;
  for (int64_t i = 0, start = 0; start < report->steps; i++) {
    int64_t end = i < strides->count ? strides->items[i].start : handle->adjoint_state;
    if (i > strides->count) end = report->steps;
    if (end > start) lengths[report->stride_count++] = end - start;
    start = end;
  }
  return true;
}
