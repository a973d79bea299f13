// One schedule, in memory, for a run of known length.
#include "actions.h"
#include "strategy.h"

static bool begin(ckpt_handle *handle) {
  const Span span = {0, handle->planned_steps, handle->options.snapshots, .first_sweep = true};
  ckpt_memory_begin_run(&handle->memory, handle->snapshot_bytes);
  return ckpt_reserve_span(handle, span, &handle->report.predicted_replayed_steps) &&
         ckpt_schedule_start(&handle->schedule, span, &handle->failure);
}

// The first sweep takes the steps itself, so an advance only says where the next action is due.
static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  if (state < handle->schedule.working) return true;
  for (Action action; (action = ckpt_schedule_next(&handle->schedule)).kind != ACTION_ADVANCE;)
    if (!ckpt_perform(handle, action)) return false;
  return true;
}

const Strategy ckpt_strategy_offline = {
    .begin = begin, .keep = keep, .reverse = ckpt_finish_schedule};
