// Schanen, Marin, Zhang and Anitescu's two levels. The first sweep sends a snapshot to the disk
// whenever the one before has arrived; the strides between them are reversed in memory.
#include <string.h>

#include "array.h"
#include "clock.h"
#include "run/actions.h"
#include "run/application.h"
#include "run/events.h"
#include "run/pushes.h"
#include "run/replay_check.h"
#include "strategy/strategy.h"

static void begin_stride(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  strides->pushed = state;
  strides->next_push = strides->full ? INT64_MAX : state + handle->budget.longest_stride;
}

static bool begin(ckpt_handle *handle) {
  if (handle->strides->count > 0) begin_stride(handle, handle->report.steps);
  if (!handle->demand.reversed) return true;
  // Memory that the way back is sure to need is better refused now than after the first sweep.
  const int64_t steps = ckpt_min(handle->demand.steps, handle->budget.shortest_stride);
  return ckpt_reserve(handle, (Place){1, 0}) &&
         (steps < 0 || ckpt_start_span(handle, (Span){.end = steps}, NULL));
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  (void)state;
  ckpt_channel_watch(handle, &handle->strides->states, vote);
  return true;
}

static bool push(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  const int64_t latest = strides->count - 1;
  ckpt_event_first_sweep(handle, state);
  if (!ckpt_pushes_settle(handle)) return false;
  begin_stride(handle, state);
  if (strides->full) return true;
  const bool whole = latest >= 0 && strides->items[latest].whole;
  if (latest == 0 && !whole && handle->demand.reversed) {
    // The buffer has the only copy of state 0.
    ckpt_strides_write(handle, &strides->states, (Key){RECORD_STATE, 0});
    return true;
  }
  const double start = ckpt_seconds();
  if (whole && handle->demand.reversed) {
    memcpy(handle->memory.data, strides->states.buffer, (size_t)handle->sizes.snapshot);
    strides->spare = latest;
  }
  if (!ckpt_push(handle, state)) return false;
  ckpt_event_action(handle, (Action){.kind = ACTION_STORE, .from = state, .to = state}, start);
  return true;
}

// The last state that a stride's replay reaches is checked, which is why a push is settled one step
// early. Where the run may end anywhere, so are those at powers of two.
static bool is_checked(const ckpt_handle *handle, int64_t state) {
  const int64_t taken = state - ckpt_strides_latest(handle->strides)->start;
  const int64_t steps = handle->demand.steps;
  return taken > 0 && (state + 1 == handle->strides->next_push || state + 1 == steps ||
                       (steps == CKPT_UNKNOWN_STEPS && (taken & (taken - 1)) == 0));
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Strides *strides = handle->strides;
  if (!ckpt_pushes_judge(handle, vote)) return false;
  if (state == strides->next_push) return push(handle, state);
  if (!vote->busy && !strides->full &&
      state + 1 - strides->pushed >= handle->budget.shortest_stride)
    strides->next_push = state + 1;
  return !is_checked(handle, state) || ckpt_take_check(handle, state);
}

static bool turn(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  int64_t total = 0, length = 0, replayed_steps = 0;
  for (int64_t i = strides->count - 1, end = handle->adjoint_state; i >= 0; i--) {
    const Span span = {.first = strides->items[i].start, .end = end};
    if (span.end - span.first != length && !ckpt_start_span(handle, span, &replayed_steps))
      return false;
    total += replayed_steps;
    length = span.end - span.first;
    end = span.first;
  }
  handle->report.predicted_replayed_steps = total;
  return true;
}

// Starts to bring a stride's snapshot to the buffer, unless it is there.
static void prefetch(ckpt_handle *handle, int64_t stride) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->states;
  if (strides->buffered == stride) return;
  strides->buffered = stride;
  ckpt_channel_cancel(channel); // the last write, which only a resume could still want
  ckpt_channel_wait(handle, channel);
  if (strides->spare == stride)
    memcpy(channel->buffer, handle->memory.data, (size_t)handle->sizes.snapshot);
  else
    ckpt_channel_start(handle, channel, TRANSFER_READ,
                       (Key){RECORD_STATE, strides->items[stride].start}, (Header){0});
}

// Collective. Reverses the steps back to the stride's start. If its snapshot is lost it leaves them
// to the stride before. Any can be recomputed but that of state 0.
static bool reverse_stride(ckpt_handle *handle, int64_t stride) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->states;
  const Span span = {.first = strides->items[stride].start, .end = handle->adjoint_state};
  Failure loss = {0};
  prefetch(handle, stride);
  if (channel->unjudged && channel->transfer.kind == TRANSFER_READ &&
      !ckpt_channel_settle(handle, channel, &loss))
    return false;
  if (loss.status != CKPT_OK) {
    if (stride == 0) return ckpt_fail_together(handle, &loss);
    ckpt_event_warning(handle, span.first, &loss, "recomputing from an earlier snapshot");
    return true;
  }
  const double start = ckpt_seconds();
  if (!ckpt_unpack(handle, SET_SNAPSHOT, channel->buffer)) return false;
  ckpt_event_action(handle, (Action){.kind = ACTION_RESTORE, .from = span.first, .to = span.first},
                    start);
  if (stride > 0) prefetch(handle, stride - 1);
  return ckpt_start_span(handle, span, NULL) && ckpt_finish_schedule(handle);
}

static bool reverse(ckpt_handle *handle) {
  for (int64_t stride = handle->strides->count - 1; handle->adjoint_state > 0; stride--)
    if (!reverse_stride(handle, stride)) return false;
  return true;
}

const Strategy ckpt_strategy_twolevel = {
    .begin = begin, .prepare = prepare, .keep = keep, .turn = turn, .reverse = reverse};
