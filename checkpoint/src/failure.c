#undef _GNU_SOURCE // a parent project may define it, and its strerror_r leaves the buffer unused
#include "failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ckpt_fail(Failure *failure, ckpt_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure->message, sizeof failure->message, format, arguments);
  va_end(arguments);
  failure->status = status;
  failure->transient = status == CKPT_ERROR_MEMORY;
  return false;
}

bool ckpt_fail_system(Failure *failure, const char *verb, const char *path) {
  char reason[128] = "unknown error";
  strerror_r(errno, reason, sizeof reason);
  return ckpt_fail(failure, CKPT_ERROR_IO, "cannot %s '%.800s': %s", verb, path, reason);
}

bool ckpt_fail_memory(Failure *failure, double bytes, const char *purpose) {
  return ckpt_fail(failure, CKPT_ERROR_MEMORY, "out of memory: cannot take %.0f bytes for %s",
                   bytes, purpose);
}
