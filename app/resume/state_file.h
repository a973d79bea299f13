// The files in which `optimize` and the other searches save their states: each rank's parts, as an
// array of 64-bit words. docs/reference/resuming.md has the format. Everything here is collective,
// unless it says otherwise.
#ifndef NEKADJ_APP_RESUME_STATE_FILE_H
#define NEKADJ_APP_RESUME_STATE_FILE_H

#include "sem/space/space.h"
#include "sem/stepping/parts.h"

typedef enum { STATE_WHOLE, STATE_DAMAGED, STATE_MISSING } StateFound;

// Writes a file that takes its name only once it is whole.
bool state_file_write(MPI_Comm comm, const char *path, const StateParts *parts, Error *error);

// Reads this rank's parts, whatever number of ranks wrote them. They are left as they were unless
// the file is found whole. Fails if it cannot be opened, or is of a later format.
bool state_file_read(const Space *space, const char *path, const StateParts *parts,
                     StateFound *found, Error *error);

// Returns the checksum that this rank's parts would be written with. Not collective.
uint64_t state_file_checksum(const StateParts *parts);

#endif
