// The POSIX file lock by which folder.h keeps two runs out of one folder. The system holds it, so
// it ends with its processes, however they end.
#ifndef NEKADJ_APP_RESUME_LOCK_H
#define NEKADJ_APP_RESUME_LOCK_H

#include "base/log.h"

// A zeroed one holds nothing.
typedef struct {
  bool open;
  int descriptor;
} Lock;

// Locks a folder that exists, or fails if another run has it. Call lock_release whatever it
// returns. Collective.
bool lock_take(Lock *lock, MPI_Comm comm, const char *folder, Log *log, Error *error);

// Gives up this rank's share of the lock. Not collective.
void lock_release(Lock *lock);

#endif
