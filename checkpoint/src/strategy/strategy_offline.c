// One schedule, in memory, for a run of known length.
#include "run/replay_check.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool begin(ckpt_handle *handle) {
  const Span span = {0, handle->demand.steps, .first_sweep = true};
  Cost cost;
  if (!ckpt_start_span(handle, &handle->schedule, span, &cost)) return false;
  handle->report.predicted_replayed_steps = cost.replayed_steps;
  return true;
}

// The first sweep takes the steps itself, so an advance only says where the next action is due. Its
// last state but one is the last that its replay reaches.
bool ckpt_follow_first_sweep(ckpt_handle *handle, Schedule *schedule, int64_t state,
                             bool (*perform)(ckpt_handle *handle, Action action)) {
  if (state == handle->next_action - 1) return ckpt_take_check(handle, state);
  while (handle->next_action <= state) {
    const Action action = ckpt_schedule_next(schedule);
    if (action.kind == ACTION_ADVANCE)
      handle->next_action = action.to;
    else if (action.from == state && !perform(handle, action))
      return false;
  }
  return true;
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  return ckpt_follow_first_sweep(handle, &handle->schedule, state, ckpt_perform);
}

const Strategy ckpt_strategy_offline = {
    .begin = begin, .keep = keep, .reverse = ckpt_finish_schedule};
