// One schedule, in memory, for a run of known length.
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool begin(ckpt_handle *handle) {
  const Span span = {0, handle->demand.steps, .first_sweep = true};
  Cost cost;
  if (!ckpt_start_span(handle, &handle->schedule, span, &cost)) return false;
  handle->report.predicted_replayed_steps = cost.replayed_steps;
  return true;
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  return ckpt_follow_first_sweep(handle, &handle->schedule, state, ckpt_perform);
}

const Strategy ckpt_strategy_offline = {
    .begin = begin, .keep = keep, .reverse = ckpt_finish_schedule};
