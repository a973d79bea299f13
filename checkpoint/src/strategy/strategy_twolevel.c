// Schanen, Marin, Zhang and Anitescu's two levels. The first sweep sends a snapshot to the disk
// whenever the one before has arrived; the strides between them are reversed in memory.
#include <string.h>

#include "array.h"
#include "clock.h"
#include "levels/pushes.h"
#include "run/events.h"
#include "run/replay_check.h"
#include "schedule/tail.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"
#include "sweep/reverse_strides.h"
#include "sweep/spool_write.h"

static void begin_stride(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  strides->pushed = state;
  strides->next_push =
      ckpt_pushes_have_ended(handle) ? INT64_MAX : state + handle->budget.longest_stride;
}

// Estimates the last stride: the longest of the shortest allowed, the present one so far, and the
// one before.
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
// again has none, because the steps that are left to reverse end earlier. Nor has a run with a tape
// on disk, whose ring takes the memory and keeps the last entries.
static bool plan_tail(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  Tail *tail = &strides->tail;
  const Span span = {state, handle->demand.steps, .first_sweep = true};
  if (tail->is_decided || !handle->demand.reversed || ckpt_spools(handle) ||
      strides->saves.state != NONE || span.end <= state ||
      span.end - state > expected_stride(handle, state))
    return true;
  bool pays = false;
  handle->vote_is_due = tail->is_decided = true;
  if (!ckpt_tail_start(&tail->schedule, &handle->budget, span, &pays, &handle->failure))
    return false;
  if (!pays) return true;
  handle->next_action = tail->first = state;
  strides->spare = NONE;
  return ckpt_start_span(handle, &tail->schedule, span, &tail->cost);
}

static bool begin(ckpt_handle *handle) {
  if (handle->strides->count > 0) begin_stride(handle, handle->report.steps);
  if (!handle->demand.reversed) return true;
  // If the memory that the reverse sweep is sure to need is lacking, fail now and not then.
  const int64_t steps = ckpt_min(handle->demand.steps, handle->budget.shortest_stride);
  return ckpt_reserve(handle, (Place){1, 0}) &&
         (steps < 0 || ckpt_start_span(handle, &handle->schedule, (Span){.end = steps}, NULL)) &&
         plan_tail(handle, handle->report.steps) &&
         (!ckpt_spools(handle) || ckpt_spool_begin_forward(handle));
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  ckpt_pushes_watch(handle, vote);
  ckpt_spool_watch(handle, state, vote);
  return true;
}

static bool push(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  ckpt_event_first_sweep(handle, state);
  if (!ckpt_pushes_settle(handle)) return false;
  begin_stride(handle, state);
  if (strides->full) return true;
  const bool whole = strides->count > 0 && ckpt_strides_latest(strides)->whole;
  if (strides->count == 1 && !whole && handle->demand.reversed) {
    // The buffer has the only copy of state 0.
    ckpt_strides_write(handle, &strides->states, (Key){RECORD_STATE, 0});
    return true;
  }
  const double start = ckpt_seconds();
  if (whole && handle->demand.reversed && strides->tail.first == NONE && !ckpt_spools(handle)) {
    memcpy(handle->memory.data, strides->states.buffer, (size_t)handle->sizes.snapshot);
    strides->spare = strides->buffered;
  }
  if (!ckpt_push(handle, state)) return false;
  ckpt_event_action(handle, (Action){.kind = ACTION_STORE, .from = state, .to = state}, start);
  return true;
}

// The last state that a stride's replay reaches is checked, which is why a push and the tail are
// decided one step early. If the run's length is unknown, so are the states 1, 2, 4, ... steps into
// the stride.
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
  if (!vote->transfer.busy && !ckpt_pushes_have_ended(handle) &&
      state + 1 - strides->pushed >= handle->budget.shortest_stride)
    strides->next_push = state + 1;
  return true;
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Tail *tail = &handle->strides->tail;
  if (!keep_on_disk(handle, state, vote) || !plan_tail(handle, state + 1) ||
      (is_checked(handle, state) && !ckpt_take_check(handle, state)) ||
      !ckpt_spool_record(handle, state, vote))
    return false;
  return tail->first == NONE || state < tail->first ||
         ckpt_follow_first_sweep(handle, &tail->schedule, state, ckpt_perform);
}

static bool turn(ckpt_handle *handle) {
  return ckpt_spool_end_forward(handle) && ckpt_predict_stride_replays(handle);
}

const Strategy ckpt_strategy_twolevel = {.begin = begin,
                                         .prepare = prepare,
                                         .keep = keep,
                                         .turn = turn,
                                         .reverse = ckpt_reverse_strides};
