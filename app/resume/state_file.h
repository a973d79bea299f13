// The file in which `optimize` saves its state: an array of 64-bit words from each rank.
// docs/resuming.md has the format. Everything here is collective.
#ifndef NEKADJ_APP_RESUME_STATE_FILE_H
#define NEKADJ_APP_RESUME_STATE_FILE_H

#include <stddef.h>

#include "base/error.h"

typedef enum { STATE_WHOLE, STATE_DAMAGED, STATE_MISSING } StateFound;

// Writes every rank's words. The old file stays until the new one is whole on every rank.
bool state_file_write(MPI_Comm comm, const char *path, const void *words, size_t count,
                      Error *error);

// Reads this rank's words. Unless the file is found whole, the words are left in any state. Fails
// if it cannot be opened, or is of a later format.
bool state_file_read(MPI_Comm comm, const char *path, void *words, size_t count, StateFound *found,
                     Error *error);

#endif
