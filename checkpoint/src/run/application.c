#include "run/application.h"

#include <inttypes.h>

#include "run/vote.h"

static bool check_result(ckpt_handle *handle, int result, const char *what, int64_t step) {
  handle->vote_is_due = true;
  if (result == 0) return true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_CALLBACK,
                   "%s %" PRId64 " failed on rank %d (its callback returned %d)", what, step,
                   handle->options.rank, result);
}

bool ckpt_call_step(ckpt_handle *handle, int64_t step) {
  if (!ckpt_vote_if_due(handle)) return false;
  const bool replay = handle->phase == PHASE_REVERSE;
  handle->report.replayed_steps += replay;
  const int result = handle->callbacks.step(handle->callbacks.context, step, replay);
  return check_result(handle, result, replay ? "the replay of step" : "step", step);
}

bool ckpt_call_reverse(ckpt_handle *handle, int64_t step) {
  return ckpt_vote_if_due(handle) &&
         check_result(handle, handle->callbacks.reverse(handle->callbacks.context, step),
                      "the adjoint of step", step);
}

bool ckpt_call_flush(ckpt_handle *handle, int64_t state) {
  const ckpt_callbacks *callbacks = &handle->callbacks;
  if (!callbacks->flush || !handle->budget.resumable) return true;
  return ckpt_vote_if_due(handle) &&
         check_result(handle, callbacks->flush(callbacks->context), "the flush at state", state);
}

bool ckpt_call_resumed(ckpt_handle *handle, ckpt_sweep sweep, int64_t state) {
  const ckpt_callbacks *callbacks = &handle->callbacks;
  if (!callbacks->resumed) return true;
  return ckpt_vote_if_due(handle) &&
         check_result(handle, callbacks->resumed(callbacks->context, sweep, state),
                      "resuming at state", state);
}

bool ckpt_call_norm(ckpt_handle *handle, double *norm) {
  *norm = 0;
  if (!handle->callbacks.norm || !handle->budget.resumable) return true;
  if (!ckpt_vote_if_due(handle)) return false;
  *norm = handle->callbacks.norm(handle->callbacks.context);
  return true;
}

bool ckpt_call_deal(ckpt_handle *handle, const ckpt_record *record) {
  return ckpt_vote_if_due(handle) &&
         check_result(handle, handle->callbacks.deal(handle->callbacks.context, record),
                      "dealing out state", record->state);
}

bool ckpt_wants_to_suspend(const ckpt_handle *handle) {
  const ckpt_callbacks *callbacks = &handle->callbacks;
  return handle->budget.resumable && callbacks->suspend && callbacks->suspend(callbacks->context);
}

bool ckpt_pack(ckpt_handle *handle, RegionSet set, char *packed) {
  handle->vote_is_due |= handle->copies_can_fail;
  return ckpt_regions_pack(&handle->regions, set, packed, &handle->failure);
}

bool ckpt_unpack(ckpt_handle *handle, RegionSet set, const char *packed) {
  handle->vote_is_due |= handle->copies_can_fail;
  return ckpt_regions_unpack(&handle->regions, set, packed, &handle->failure);
}

bool ckpt_round(ckpt_handle *handle) {
  handle->vote_is_due |= handle->copies_can_fail && handle->regions.rounds;
  return ckpt_regions_round(&handle->regions, &handle->failure);
}

bool ckpt_hash_state(ckpt_handle *handle, uint64_t *hash) {
  handle->vote_is_due |= handle->copies_can_fail;
  return ckpt_regions_hash(&handle->regions, SET_SNAPSHOT, hash, &handle->failure);
}

bool ckpt_pack_record(ckpt_handle *handle, RecordKind kind, char *payload) {
  if (kind == RECORD_ADJOINT) return ckpt_pack(handle, SET_ADJOINT, payload);
  return ckpt_pack(handle, SET_SNAPSHOT, payload) &&
         ckpt_pack(handle, SET_FIRST_RUN, payload + handle->sizes.snapshot);
}

bool ckpt_unpack_record(ckpt_handle *handle, RecordKind kind, const char *payload) {
  if (kind == RECORD_ADJOINT) return ckpt_unpack(handle, SET_ADJOINT, payload);
  return ckpt_unpack(handle, SET_SNAPSHOT, payload) &&
         ckpt_unpack(handle, SET_FIRST_RUN, payload + handle->sizes.snapshot);
}
