// The errors that every layer passes up to `main`, which prints them. A function that can fail
// returns false and fills in the Error that is its last argument.
//
// A collective function fails on every rank or on none, with the same error. It gets there by
// calling error_agree between its local work and its next communication.
#ifndef NEKADJ_BASE_ERROR_H
#define NEKADJ_BASE_ERROR_H

#include <mpi.h>
#include <stdbool.h>

// The values are the program's exit codes.
typedef enum {
  ERROR_NONE = 0,
  ERROR_RUN = 1,
  ERROR_INPUT = 2,
  ERROR_GRADIENT = 3,
  ERROR_SUSPENDED = 75, // no fault, but it leaves a run by the same path
} ErrorKind;

typedef struct {
  ErrorKind kind;
  bool inevitable; // it lies in the case, not in the machine: trying again would not help
  bool external;   // it lies in the memory or the storage, whatever the flow and its controls
  char message[2048];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Fills in the error, and returns false.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

// Marks the error as one that trying again would not mend, unless it is external. Returns false.
bool error_mark_inevitable(Error *error);

// Marks the error as a fault of the memory or the storage. Returns false.
bool error_mark_external(Error *error);

// Puts text in front of the message, and returns false.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts text after the message, as far as there is room, and returns false.
bool error_suffix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Returns whether every rank succeeded; if not, every rank gets the error of the lowest rank that
// failed. Collective.
bool error_agree(MPI_Comm comm, bool succeeded, Error *error);

#endif
