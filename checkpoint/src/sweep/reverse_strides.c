#include "sweep/reverse_strides.h"

#include <string.h>

#include "clock.h"
#include "levels/disk_space.h"
#include "levels/strides.h"
#include "resume/other_ranks.h"
#include "run/application.h"
#include "run/events.h"
#include "schedule/subdivision.h"
#include "sweep/actions.h"
#include "sweep/spool_read.h"

// The state down to which the first sweep's schedule serves.
static int64_t end_of_strides(const ckpt_handle *handle) {
  const Tail *tail = &handle->strides->tail;
  return tail->first == NONE ? handle->adjoint_state : tail->first;
}

// Plans as if the disk had room for every snapshot that is worth laying.
static bool count_replays(ckpt_handle *handle, int64_t steps, int64_t *replayed_steps) {
  Subdivision subdivision = {0};
  const bool planned =
      ckpt_subdivide(&handle->schedule, &handle->budget, steps,
                     handle->budget.has_three_levels ? steps : 0, &subdivision, &handle->failure);
  *replayed_steps = subdivision.replayed_steps;
  return planned;
}

bool ckpt_predict_stride_replays(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  int64_t total = strides->tail.cost.replayed_steps, length = 0, replayed_steps = 0;
  int64_t end = ckpt_spool_reach(&strides->spool, end_of_strides(handle));
  for (int64_t i = strides->count - 1; i >= 0; i--) {
    const int64_t start = strides->items[i].start;
    if (start >= end) continue;
    if (end - start != length && !count_replays(handle, end - start, &replayed_steps)) return false;
    total += replayed_steps;
    length = end - start;
    end = ckpt_spool_reach(&strides->spool, start);
  }
  handle->report.predicted_replayed_steps = total;
  return true;
}

// Starts to bring a stride's snapshot to the buffer, unless it is there or is of other ranks.
static void prefetch(ckpt_handle *handle, const Stride *stride) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->states;
  if (!stride || strides->buffered == stride->start) return;
  strides->buffered = stride->ranks > 0 ? NONE : stride->start;
  ckpt_channel_cancel(channel); // the last write, which only a resume could still want
  ckpt_channel_wait(handle, channel);
  if (strides->spare == stride->start)
    memcpy(channel->buffer, handle->memory.data, (size_t)handle->sizes.snapshot);
  else if (stride->ranks == 0)
    ckpt_channel_start(handle, channel, TRANSFER_READ, (Key){RECORD_STATE, stride->start},
                       (Header){0});
}

// The same for the snapshot that the reverse sweep will need next, once it has come to this state.
static void prefetch_below(ckpt_handle *handle, int64_t state) {
  const Strides *strides = handle->strides;
  prefetch(handle, ckpt_strides_before(strides, ckpt_spool_reach(&strides->spool, state)));
}

// The records have the first-run sums of their own time, which must not replace the final ones.
static bool deal_snapshot(ckpt_handle *handle, Stride stride, Failure *loss) {
  char *sums = handle->strides->states.buffer;
  const Saved saved = {{RECORD_STATE, stride.start}, stride.ranks};
  return ckpt_pack(handle, SET_FIRST_RUN, sums) && ckpt_other_ranks_deal(handle, saved, loss) &&
         ckpt_unpack(handle, SET_FIRST_RUN, sums);
}

static bool restore(ckpt_handle *handle, Stride stride, Failure *loss) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->states;
  prefetch(handle, &stride);
  if (channel->unjudged && channel->transfer.kind == TRANSFER_READ &&
      !ckpt_channel_settle(handle, channel, loss))
    return false;
  if (loss->status != CKPT_OK) return true;
  const double start = ckpt_seconds();
  if (!(strides->buffered == stride.start ? ckpt_unpack(handle, SET_SNAPSHOT, channel->buffer)
                                          : deal_snapshot(handle, stride, loss)))
    return false;
  const Action action = {.kind = ACTION_RESTORE, .from = stride.start, .to = stride.start};
  if (loss->status == CKPT_OK) ckpt_event_action(handle, action, start);
  return true;
}

// A snapshot that cannot be written leaves a longer stride, and the rest are not tried.
static bool judge_laid(ckpt_handle *handle, bool *is_laid) {
  Strides *strides = handle->strides;
  const Transfer *transfer = &strides->states.transfer;
  Failure loss;
  if (!ckpt_channel_settle(handle, &strides->states, &loss)) return false;
  *is_laid = loss.status == CKPT_OK;
  if (!*is_laid) {
    if (!strides->failing) ckpt_event_warning(handle, transfer->step, &loss, "the stride grows");
    strides->failing = true;
    return ckpt_remove_failed_write(handle, TRANSFER_REMOVE_FROM_DISK, transfer->key);
  }
  Stride stride = {.start = transfer->step, .whole = true};
  ckpt_strides_count_files(strides, &stride, transfer->written.bytes);
  return ckpt_strides_insert(handle, stride);
}

// Runs on from the working state, with a snapshot at every `spacing`, and moves `first` to the last
// of those states. That one needs no snapshot, since its steps are reversed at once.
static bool lay_snapshots(ckpt_handle *handle, int64_t spacing, int64_t *first) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->states;
  bool is_laid = true;
  strides->buffered = NONE;
  while (is_laid && *first + spacing < handle->adjoint_state) {
    if (!ckpt_perform(handle, (Action){ACTION_ADVANCE, *first, *first + spacing, {0, 0}}) ||
        (channel->unjudged && !judge_laid(handle, &is_laid)))
      return false;
    *first += spacing;
    if (!is_laid || *first + spacing >= handle->adjoint_state) break;
    if (!ckpt_pack_record(handle, RECORD_STATE, channel->buffer)) return false;
    ckpt_strides_write(handle, channel, (Key){RECORD_STATE, *first});
  }
  return true;
}

// The buffer is about to be used, so the stride's own snapshot must be on disk.
static bool secure_snapshot(ckpt_handle *handle, Stride *stride) {
  Channel *channel = &handle->strides->states;
  Failure loss;
  if (!channel->unjudged) return true;
  if (!ckpt_channel_settle(handle, channel, &loss)) return false;
  if (channel->transfer.step == stride->start) stride->whole = loss.status == CKPT_OK;
  return true;
}

static bool subdivide(ckpt_handle *handle, int64_t *first) {
  const int64_t steps = handle->adjoint_state - *first;
  const int64_t wanted = (steps - 1) / handle->budget.shortest_stride;
  int64_t snapshots = 0;
  if (!handle->budget.has_three_levels || wanted < 2) return true;
  Stride *stride = ckpt_strides_before(handle->strides, *first + 1);
  if (!secure_snapshot(handle, stride) ||
      (stride->whole && !ckpt_space_for_snapshots(handle, wanted, &snapshots)))
    return false;
  Subdivision subdivision;
  handle->vote_is_due = true;
  return ckpt_subdivide(&handle->schedule, &handle->budget, steps, snapshots, &subdivision,
                        &handle->failure) &&
         (subdivision.spacing == steps || lay_snapshots(handle, subdivision.spacing, first));
}

// In its last pass a schedule only takes entries off its stack, so the tape on disk may read ahead
// into the memory that they leave.
static bool follow_schedule(ckpt_handle *handle, Span span) {
  Cost cost;
  if (!ckpt_start_span(handle, &handle->schedule, span, &cost)) return false;
  for (Action action; (action = ckpt_schedule_next(&handle->schedule)).kind != ACTION_DONE;) {
    if (ckpt_spools(handle)) ckpt_spool_read_ahead(handle, span.first, cost.bytes);
    if (!ckpt_perform(handle, action)) return false;
    if (action.kind == ACTION_UNTAPE && action.place.snapshots == 0)
      cost.bytes = (double)(action.place.tapes * handle->sizes.tape);
  }
  return true;
}

// Reverses the steps back to the start of the adjoint's stride. If its snapshot is lost, it joins
// the stride before. Any can be recomputed but that of state 0.
static bool reverse_stride(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  int64_t first = ckpt_strides_before(strides, handle->adjoint_state)->start;
  Failure loss = {0};
  if (!restore(handle, *ckpt_strides_before(strides, first + 1), &loss)) return false;
  if (loss.status != CKPT_OK) {
    if (first == 0) return ckpt_fail_together(handle, &loss);
    ckpt_event_warning(handle, first, &loss, "recomputing from an earlier snapshot");
    Stride *lost = ckpt_strides_before(strides, first + 1);
    ckpt_strides_remove_files(handle, lost);
    ckpt_strides_forget(strides, lost);
    ckpt_removals_finish(handle);
    return ckpt_vote(handle, NULL);
  }
  if (!subdivide(handle, &first) || !ckpt_spool_skip_to(handle, first)) return false;
  prefetch_below(handle, first);
  strides->spare = NONE;
  return follow_schedule(handle, (Span){.first = first, .end = handle->adjoint_state});
}

bool ckpt_reverse_strides(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  prefetch_below(handle, end_of_strides(handle));
  if (ckpt_spools(handle)) ckpt_spool_begin_reverse(handle);
  if (strides->tail.first != NONE && !ckpt_perform_schedule(handle, &strides->tail.schedule))
    return false;
  while (handle->adjoint_state > 0)
    if (!ckpt_spool_play(handle) || (handle->adjoint_state > 0 && !reverse_stride(handle)))
      return false;
  return true;
}
