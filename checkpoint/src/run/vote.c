#include "run/vote.h"

#include <string.h>

#include "array.h"
#include "run/events.h"

static int64_t own_claim(const ckpt_handle *handle) {
  return (int64_t)INT32_MAX + 1 - handle->options.rank;
}

int64_t ckpt_claim(const ckpt_handle *handle, const Failure *failure) {
  return failure->status == CKPT_OK ? 0 : own_claim(handle);
}

bool ckpt_fail_together(ckpt_handle *handle, const Failure *failure) {
  handle->failure = *failure;
  handle->failure_is_agreed = true;
  return false;
}

bool ckpt_refuse_together(ckpt_handle *handle, const char *reason) {
  handle->failure_is_agreed = true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT, "%s", reason);
}

bool ckpt_allreduce_max(ckpt_handle *handle, int64_t *values, int count) {
  const ckpt_callbacks *callbacks = &handle->callbacks;
  if (handle->options.ranks == 1 || !callbacks->agree) return true;
  if (callbacks->agree(callbacks->context, values, count) == 0) return true;
  handle->failure_is_agreed = true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_CALLBACK, "the agree callback failed");
}

// A maximum is a list when each rank has an entry of its own.
bool ckpt_allgather(ckpt_handle *handle, int64_t value, RankVisitor *visit, void *context) {
  const int64_t rank = handle->options.rank, ranks = handle->options.ranks;
  for (int64_t first = 0; first < ranks; first += AGREED_VALUES) {
    const int count = (int)ckpt_min(ranks - first, AGREED_VALUES);
    int64_t values[AGREED_VALUES];
    for (int i = 0; i < count; i++) values[i] = first + i == rank ? value : -1;
    if (!ckpt_allreduce_max(handle, values, count)) return false;
    for (int i = 0; i < count; i++) {
      if (values[i] < 0)
        return ckpt_refuse_together(handle, "the ranks' numbers are not all different");
      visit(context, (int)first + i, values[i]);
    }
  }
  return true;
}

static void add_size(void *sum, int rank, int64_t size) {
  (void)rank;
  *(double *)sum += (double)size;
}

bool ckpt_allreduce_sum(ckpt_handle *handle, int64_t size, double *sum) {
  *sum = 0;
  return ckpt_allgather(handle, size, add_size, sum);
}

// A maximum is a broadcast when all ranks but one offer the least possible value.
bool ckpt_share_failure(ckpt_handle *handle, int64_t claim, Failure *failure) {
  enum { STATUS, TRANSIENT, MESSAGE, WORDS = MESSAGE + sizeof failure->message / sizeof(int64_t) };
  int64_t words[WORDS];
  for (int i = 0; i < WORDS; i++) words[i] = INT64_MIN;
  if (claim == own_claim(handle)) {
    words[STATUS] = failure->status;
    words[TRANSIENT] = failure->transient;
    memcpy(&words[MESSAGE], failure->message, sizeof failure->message);
  }
  if (!ckpt_allreduce_max(handle, words, WORDS)) return false;
  failure->status = (ckpt_status)words[STATUS];
  failure->transient = words[TRANSIENT];
  memcpy(failure->message, &words[MESSAGE], sizeof failure->message);
  failure->message[sizeof failure->message - 1] = '\0';
  return true;
}

bool ckpt_warn_together(ckpt_handle *handle, int64_t claim, Failure cause, int64_t step,
                        const char *consequence) {
  if (!ckpt_share_failure(handle, claim, &cause)) return false;
  ckpt_event_warning(handle, step, &cause, consequence);
  return true;
}

bool ckpt_vote(ckpt_handle *handle, Vote *vote) {
  if (handle->failure_is_agreed) return false;
  enum { FAILED, MEMORY_BYTES, VOTE, COUNT = VOTE + sizeof *vote / sizeof(int64_t) };
  int64_t values[COUNT] = {
      [FAILED] = ckpt_claim(handle, &handle->failure),
      [MEMORY_BYTES] = (int64_t)handle->memory.used_bytes + handle->buffer_bytes,
  };
  if (vote) memcpy(&values[VOTE], vote, sizeof *vote);
  if (!ckpt_allreduce_max(handle, values, COUNT)) return false;
  if (values[FAILED]) {
    ckpt_share_failure(handle, values[FAILED], &handle->failure);
    handle->failure_is_agreed = true;
    return false;
  }
  handle->vote_is_due = false;
  ckpt_report *report = &handle->report;
  report->peak_memory_bytes = ckpt_max(report->peak_memory_bytes, values[MEMORY_BYTES]);
  if (vote) memcpy(vote, &values[VOTE], sizeof *vote);
  return true;
}

bool ckpt_vote_if_due(ckpt_handle *handle) {
  return !handle->vote_is_due || ckpt_vote(handle, NULL);
}
