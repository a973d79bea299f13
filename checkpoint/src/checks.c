#include "checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "application.h"
#include "array.h"

int64_t ckpt_checks_before(const Checks *checks, int64_t state) {
  int64_t low = 0;
  for (int64_t high = checks->count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (checks->items[middle].state < state)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static Check *find(const Checks *checks, int64_t state) {
  const int64_t i = ckpt_checks_before(checks, state);
  return i < checks->count && checks->items[i].state == state ? &checks->items[i] : NULL;
}

bool ckpt_checks_add(Checks *checks, Check check, Failure *failure) {
  if (find(checks, check.state)) return true;
  Check *items = ckpt_array_reserve(checks->items, &checks->capacity, checks->count + 1,
                                    sizeof check, failure);
  if (!items) return false;
  checks->items = items;
  const int64_t i = ckpt_checks_before(checks, check.state);
  memmove(&items[i + 1], &items[i], (size_t)(checks->count++ - i) * sizeof check);
  items[i] = check;
  return true;
}

void ckpt_checks_free(Checks *checks) {
  free(checks->items);
  *checks = (Checks){0};
}

bool ckpt_take_check(ckpt_handle *handle, int64_t state) {
  Check check = {.state = state};
  if (!handle->demand.reversed) return true;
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
  Check *check = find(&handle->checks, state);
  if (!check || check->passed) return true;
  check->passed =
      handle->checks.inexact ? compare_norm(handle, check) : compare_hash(handle, check);
  handle->vote_is_due = true;
  return check->passed;
}
