// Snapshots in memory for a run of unknown length, and revolve between them in the reverse sweep.
#include "array.h"
#include "run/replay_check.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool reserve(ckpt_handle *handle, int64_t steps) {
  return ckpt_reserve(handle, (Place){ckpt_min(steps, handle->online.snapshots), 1});
}

static bool begin(ckpt_handle *handle) {
  handle->online.snapshots = ckpt_room_snapshots(&handle->budget.rules.room);
  return handle->demand.steps <= 0 || reserve(handle, handle->demand.steps);
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  (void)vote;
  return ckpt_online_reserve(&handle->online, &handle->failure) && reserve(handle, state + 1);
}

// A state that gets no snapshot is sure to be replayed. Checking each would cost too much.
static bool check_sparsely(ckpt_handle *handle, int64_t state) {
  const Checks *checks = &handle->checks;
  const int64_t latest = checks->count > 0 ? checks->items[checks->count - 1].state : 0;
  return state - latest <= latest / 8 || ckpt_take_check(handle, state);
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  const int64_t slot = ckpt_online_visit(&handle->online, state), steps = handle->demand.steps;
  if (!(slot == NONE ? check_sparsely(handle, state)
                     : ckpt_perform(handle, (Action){ACTION_STORE, state, state, {slot, 0}})))
    return false;
  // Any step may turn out to be the last, which is reversed from a tape entry.
  const Place above = {ckpt_online_slots(&handle->online), 0};
  return (steps != CKPT_UNKNOWN_STEPS && state < steps - 1) ||
         ckpt_perform(handle, (Action){ACTION_TAPE, state, state, above});
}

static bool start(ckpt_handle *handle) {
  const Span span = {0, handle->report.steps, .first_sweep = true};
  if (!ckpt_schedule_start(&handle->schedule, span, &handle->failure)) return false;
  ckpt_online_hand_over(&handle->online, &handle->schedule);
  return true;
}

static bool turn(ckpt_handle *handle) {
  if (!start(handle)) return false;
  handle->report.predicted_replayed_steps =
      ckpt_schedule_dry_run(&handle->schedule, 0, 0).replayed_steps;
  return start(handle);
}

const Strategy ckpt_strategy_online = {.begin = begin,
                                       .prepare = prepare,
                                       .keep = keep,
                                       .turn = turn,
                                       .reverse = ckpt_finish_schedule};
