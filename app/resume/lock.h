// Keeps two runs out of one folder. The system holds the lock, so it ends with its processes,
// however they end.
#ifndef NEKADJ_APP_RESUME_LOCK_H
#define NEKADJ_APP_RESUME_LOCK_H

#include "base/log.h"

// A zeroed one holds nothing.
typedef struct {
  bool open;
  int descriptor;
} Lock;

// Collective. The folder exists. Call lock_release whatever it returns.
bool lock_take(Lock *lock, MPI_Comm comm, const char *folder, Log *log, Error *error);

// Not collective.
void lock_release(Lock *lock);

#endif
