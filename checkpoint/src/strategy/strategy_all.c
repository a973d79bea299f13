// Tapes every step.
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool reserve(ckpt_handle *handle, int64_t steps) {
  return ckpt_budget_allows_tape(&handle->options, handle->sizes.tape, steps, &handle->failure) &&
         ckpt_reserve(handle, (Place){0, steps});
}

static bool begin(ckpt_handle *handle) {
  return handle->demand.steps <= 0 || reserve(handle, handle->demand.steps);
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  (void)vote;
  return reserve(handle, state + 1);
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  return ckpt_perform(handle, (Action){ACTION_TAPE, state, state, {0, state}});
}

static bool reverse(ckpt_handle *handle) {
  for (int64_t step = handle->report.steps - 1; step >= 0; step--)
    if (!ckpt_reverse_from_tape(handle, step, step)) return false;
  return true;
}

const Strategy ckpt_strategy_all = {
    .begin = begin, .prepare = prepare, .keep = keep, .reverse = reverse};
