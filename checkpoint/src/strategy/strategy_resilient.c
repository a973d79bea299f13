// Walther and Narayanan: revolve in memory, with the first sweep's snapshots on disk as well. Only
// a resumed run reads them. It has lost its memory, and so reverses them as strides.
#include "levels/pushes.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool is_resumed(const ckpt_handle *handle) {
  return handle->report.resumed_state != NONE;
}

static bool begin(ckpt_handle *handle) {
  return ckpt_strategy_offline.begin(handle);
}

static bool perform(ckpt_handle *handle, Action action) {
  const Strides *strides = handle->strides;
  if (!is_resumed(handle) && !ckpt_perform(handle, action)) return false;
  const bool is_new = strides->count == 0 || (action.kind == ACTION_STORE &&
                                              ckpt_strides_latest(strides)->start < action.from);
  if (!is_new || ckpt_pushes_have_ended(handle)) return true;
  return ckpt_pushes_settle(handle) && (strides->full || ckpt_push(handle, action.from));
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  return ckpt_pushes_judge(handle, vote) &&
         ckpt_follow_first_sweep(handle, &handle->schedule, state, perform);
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  return ckpt_strategy_twolevel.prepare(handle, state, vote);
}

static bool turn(ckpt_handle *handle) {
  return !is_resumed(handle) || ckpt_strategy_twolevel.turn(handle);
}

static bool reverse(ckpt_handle *handle) {
  return is_resumed(handle) ? ckpt_strategy_twolevel.reverse(handle) : ckpt_finish_schedule(handle);
}

const Strategy ckpt_strategy_resilient = {
    .begin = begin, .prepare = prepare, .keep = keep, .turn = turn, .reverse = reverse};
