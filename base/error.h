// Errors. A function that can fail returns false and fills in its last argument.
//
// A collective function fails on every rank or on none, with the same error. It gets there by
// calling error_agree between its local work and its next communication.
#ifndef NEKADJ_BASE_ERROR_H
#define NEKADJ_BASE_ERROR_H

#include <mpi.h>
#include <stdbool.h>

// The values are the program's exit codes.
typedef enum { ERROR_NONE = 0, ERROR_RUN = 1, ERROR_INPUT = 2, ERROR_GRADIENT = 3 } ErrorKind;

typedef struct {
  ErrorKind kind;
  char message[2048];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Fills in the error, and returns false.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

// Puts text in front of the message, and returns false.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Collective. Returns whether every rank succeeded; if not, every rank gets the error of the
// lowest rank that failed.
bool error_agree(MPI_Comm comm, bool succeeded, Error *error);

#endif
