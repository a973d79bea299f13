// Tapes every step: the entry of step n is unit n.
#include "actions.h"
#include "strategy.h"

static bool reserve(ckpt_handle *handle, int64_t step) {
  return ckpt_memory_reserve(&handle->memory, step, handle->tape_bytes, &handle->failure);
}

static bool begin(ckpt_handle *handle) {
  ckpt_memory_begin_run(&handle->memory, handle->tape_bytes);
  return handle->planned_steps <= 0 || reserve(handle, handle->planned_steps - 1);
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  (void)vote;
  return reserve(handle, state);
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  (void)vote;
  return ckpt_perform(handle, (Action){ACTION_TAPE, state, state, state});
}

static bool reverse(ckpt_handle *handle) {
  for (int64_t step = handle->report.steps - 1; step >= 0; step--)
    if (!ckpt_perform(handle, (Action){ACTION_UNTAPE, step, step, step}) ||
        !ckpt_perform(handle, (Action){ACTION_REVERSE, step + 1, step, 0}))
      return false;
  return true;
}

const Strategy ckpt_strategy_all = {
    .begin = begin, .prepare = prepare, .keep = keep, .reverse = reverse};
