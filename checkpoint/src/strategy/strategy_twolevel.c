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
#include "schedule/tail.h"
#include "strategy/strategy.h"

static void begin_stride(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  strides->pushed = state;
  strides->next_push = strides->full ? INT64_MAX : state + handle->budget.longest_stride;
}

// The last stride is taken to be as long as the one before the present, or as that is already.
static int64_t expected_stride(const ckpt_handle *handle, int64_t state) {
  const Strides *strides = handle->strides;
  int64_t length = handle->budget.shortest_stride;
  for (int64_t i = strides->count - 1, end = state; i >= ckpt_max(0, strides->count - 2); i--) {
    length = ckpt_max(length, end - strides->items[i].start);
    end = strides->items[i].start;
  }
  return length;
}

// Decides whether the tail starts at this state. A first sweep that only makes a lost final state
// again has none, because the steps that are left to reverse end earlier.
static bool plan_tail(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  Tail *tail = &strides->tail;
  const Span span = {state, handle->demand.steps, .first_sweep = true};
  if (tail->is_decided || !handle->demand.reversed || strides->saves.state != NONE ||
      span.end <= state || span.end - state > expected_stride(handle, state))
    return true;
  bool pays = false;
  handle->vote_is_due = tail->is_decided = true;
  if (!ckpt_tail_start(&tail->schedule, &handle->budget, span, &pays, &handle->failure))
    return false;
  if (!pays) return true;
  handle->next_action = tail->first = state;
  strides->spare = NONE;
  return ckpt_start_span(handle, &tail->schedule, span, &tail->replayed_steps);
}

static bool begin(ckpt_handle *handle) {
  if (handle->strides->count > 0) begin_stride(handle, handle->report.steps);
  if (!handle->demand.reversed) return true;
  // Memory that the way back is sure to need is better refused now than after the first sweep.
  const int64_t steps = ckpt_min(handle->demand.steps, handle->budget.shortest_stride);
  return ckpt_reserve(handle, (Place){1, 0}) &&
         (steps < 0 || ckpt_start_span(handle, &handle->schedule, (Span){.end = steps}, NULL)) &&
         plan_tail(handle, handle->report.steps);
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
  if (whole && handle->demand.reversed && strides->tail.first == NONE) {
    memcpy(handle->memory.data, strides->states.buffer, (size_t)handle->sizes.snapshot);
    strides->spare = latest;
  }
  if (!ckpt_push(handle, state)) return false;
  ckpt_event_action(handle, (Action){.kind = ACTION_STORE, .from = state, .to = state}, start);
  return true;
}

// The last state that a stride's replay reaches is checked, which is why a push and the tail are
// settled one step early. Where the run may end anywhere, so are those at powers of two.
static bool is_checked(const ckpt_handle *handle, int64_t state) {
  const int64_t taken = state - ckpt_strides_latest(handle->strides)->start;
  const int64_t steps = handle->demand.steps;
  return taken > 0 && (state + 1 == handle->strides->next_push || state + 1 == steps ||
                       state + 1 == handle->strides->tail.first ||
                       (steps == CKPT_UNKNOWN_STEPS && (taken & (taken - 1)) == 0));
}

static bool keep_on_disk(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Strides *strides = handle->strides;
  if (!ckpt_pushes_judge(handle, vote)) return false;
  if (state == strides->next_push) return push(handle, state);
  if (!vote->busy && !strides->full &&
      state + 1 - strides->pushed >= handle->budget.shortest_stride)
    strides->next_push = state + 1;
  return true;
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Tail *tail = &handle->strides->tail;
  if (!keep_on_disk(handle, state, vote) || !plan_tail(handle, state + 1) ||
      (is_checked(handle, state) && !ckpt_take_check(handle, state)))
    return false;
  return tail->first == NONE || state < tail->first ||
         ckpt_follow_first_sweep(handle, &tail->schedule, state, ckpt_perform);
}

// The state down to which memory serves.
static int64_t end_of_strides(const ckpt_handle *handle) {
  const Tail *tail = &handle->strides->tail;
  return tail->first == NONE ? handle->adjoint_state : tail->first;
}

static int64_t last_stride_before(const Strides *strides, int64_t state) {
  int64_t stride = strides->count - 1;
  while (stride >= 0 && strides->items[stride].start >= state) stride--;
  return stride;
}

static bool turn(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  int64_t total = strides->tail.replayed_steps, length = 0, replayed_steps = 0;
  for (int64_t end = end_of_strides(handle), i = last_stride_before(strides, end); i >= 0; i--) {
    const Span span = {.first = strides->items[i].start, .end = end};
    if (span.end - span.first != length &&
        !ckpt_start_span(handle, &handle->schedule, span, &replayed_steps))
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
  return ckpt_start_span(handle, &handle->schedule, span, NULL) && ckpt_finish_schedule(handle);
}

static bool reverse(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  int64_t stride = last_stride_before(strides, end_of_strides(handle));
  if (stride >= 0) prefetch(handle, stride);
  if (strides->tail.first != NONE && !ckpt_perform_schedule(handle, &strides->tail.schedule))
    return false;
  for (; handle->adjoint_state > 0; stride--)
    if (!reverse_stride(handle, stride)) return false;
  return true;
}

const Strategy ckpt_strategy_twolevel = {
    .begin = begin, .prepare = prepare, .keep = keep, .turn = turn, .reverse = reverse};
