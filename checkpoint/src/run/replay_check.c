#include "run/replay_check.h"

#include <inttypes.h>
#include <math.h>

#include "run/application.h"

bool ckpt_take_check(ckpt_handle *handle, int64_t state) {
  Check check = {.state = state};
  if (!handle->demand.reversed || ckpt_checks_find(&handle->checks, state)) return true;
  if (!ckpt_call_norm(handle, &check.norm)) return false;
  handle->vote_is_due = true;
  return ckpt_hash_state(handle, &check.hash) &&
         ckpt_checks_add(&handle->checks, check, &handle->failure);
}

static bool compare_hash(ckpt_handle *handle, const Check *check) {
  uint64_t hash;
  if (!ckpt_hash_state(handle, &hash)) return false;
  if (hash == check->hash) return true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_REPLAY,
                   "the replay differs from the first run at state %" PRId64
                   " on rank %d: a step depends on something that is in no region",
                   check->state, handle->options.rank);
}

static bool compare_norm(ckpt_handle *handle, const Check *check) {
  double norm;
  if (!ckpt_call_norm(handle, &norm)) return false;
  const double tolerance = handle->options.tolerance;
  // 0 has no relative tolerance, and is what a first run without the callback has left.
  if (!handle->callbacks.norm || check->norm == 0) return true;
  if (fabs(norm - check->norm) <= tolerance * fabs(check->norm)) return true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_REPLAY,
                   "the replay differs from the first run at state %" PRId64
                   " on rank %d: its norm is %.17g and was %.17g under other arithmetic",
                   check->state, handle->options.rank, norm, check->norm);
}

bool ckpt_check_replay(ckpt_handle *handle, int64_t state) {
  Check *check = ckpt_checks_find(&handle->checks, state);
  if (!check || check->passed) return true;
  check->passed =
      handle->checks.inexact ? compare_norm(handle, check) : compare_hash(handle, check);
  handle->vote_is_due = true;
  return check->passed;
}
