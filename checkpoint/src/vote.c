#include "vote.h"

#include <string.h>

int64_t ckpt_claim(const ckpt_handle *handle) {
  return (int64_t)INT32_MAX + 1 - handle->options.rank;
}

bool ckpt_fail_together(ckpt_handle *handle, const Failure *failure) {
  handle->failure = *failure;
  handle->failure_is_agreed = true;
  return false;
}

bool ckpt_largest(ckpt_handle *handle, int64_t *values, int count) {
  const ckpt_callbacks *callbacks = &handle->callbacks;
  if (handle->options.ranks == 1 || !callbacks->agree) return true;
  if (callbacks->agree(callbacks->context, values, count) == 0) return true;
  return ckpt_fail_together(handle, &(Failure){CKPT_ERROR_CALLBACK, "the agree callback failed"});
}

// A maximum is a broadcast when all ranks but one offer the least possible value.
bool ckpt_share_failure(ckpt_handle *handle, int64_t claim, Failure *failure) {
  enum { WORDS = 1 + sizeof failure->message / sizeof(int64_t) };
  int64_t words[WORDS];
  for (int i = 0; i < WORDS; i++) words[i] = INT64_MIN;
  if (claim == ckpt_claim(handle)) {
    words[0] = failure->status;
    memcpy(&words[1], failure->message, sizeof failure->message);
  }
  if (!ckpt_largest(handle, words, WORDS)) return false;
  failure->status = (ckpt_status)words[0];
  memcpy(failure->message, &words[1], sizeof failure->message);
  failure->message[sizeof failure->message - 1] = '\0';
  return true;
}

bool ckpt_vote(ckpt_handle *handle, Vote *vote) {
  if (handle->failure_is_agreed) return false;
  const Vote mine = vote ? *vote : (Vote){0};
  enum { FAILED, MEMORY_BYTES, FINISHED, BUSY, LOST, COUNT };
  int64_t values[COUNT] = {
      [FAILED] = handle->failure.status == CKPT_OK ? 0 : ckpt_claim(handle),
      [MEMORY_BYTES] = (int64_t)(handle->memory.used_bytes + handle->buffer_bytes),
      [FINISHED] = mine.finished,
      [BUSY] = mine.busy,
      [LOST] = mine.lost,
  };
  if (!ckpt_largest(handle, values, COUNT)) return false;
  if (values[FAILED]) {
    ckpt_share_failure(handle, values[FAILED], &handle->failure);
    handle->failure_is_agreed = true;
    return false;
  }
  if (values[MEMORY_BYTES] > handle->report.peak_memory_bytes)
    handle->report.peak_memory_bytes = values[MEMORY_BYTES];
  if (vote) *vote = (Vote){values[FINISHED], values[BUSY], values[LOST]};
  return true;
}
