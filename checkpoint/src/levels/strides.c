#include "levels/strides.h"

#include <string.h>

#include "array.h"
#include "run/application.h"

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
  Stride *items = ckpt_array_insert(strides->items, &strides->capacity, &strides->count,
                                    count_before(strides, stride.start), &stride, sizeof stride,
                                    &handle->failure);
  if (items) strides->items = items;
  return items != NULL;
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

void ckpt_strides_remove(ckpt_handle *handle, Key key) {
  if (handle->budget.has_three_levels)
    ckpt_archive_remove_from_disk(handle, key);
  else
    ckpt_removals_start(handle, TRANSFER_REMOVE, key);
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
