#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->kind = kind;
  error->inevitable = error->external = false;
  return false;
}

bool error_mark_inevitable(Error *error) {
  error->inevitable = !error->external;
  return false;
}

bool error_mark_external(Error *error) {
  error->external = true;
  return false;
}

bool error_prefix(Error *error, const char *format, ...) {
  const Error cause = *error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  const size_t used = strlen(error->message), room = sizeof error->message - used - 1;
  const size_t kept = strnlen(cause.message, room);
  memcpy(error->message + used, cause.message, kept);
  error->message[used + kept] = '\0';
  return false;
}

bool error_suffix(Error *error, const char *format, ...) {
  const size_t used = strlen(error->message);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
  va_end(arguments);
  return false;
}

bool error_agree(MPI_Comm comm, bool succeeded, Error *error) {
  int first_failed = succeeded ? INT_MAX : parallel_rank(comm);
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm);
  if (first_failed == INT_MAX) return true;
  MPI_Bcast(error, (int)sizeof *error, MPI_BYTE, first_failed, comm);
  return false;
}
