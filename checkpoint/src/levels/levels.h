// Opens and closes a run's levels on disk: their directories, buffers and I/O threads, which
// strides.h holds meanwhile. The interface calls it at the start and the end of a run.
#ifndef CKPT_LEVELS_H
#define CKPT_LEVELS_H

#include "run/handle.h"

typedef enum {
  END_KEEPING,  // a named run finishes its writes
  END_DROPPING, // its files are about to go
} Ending;

// Sets handle->strides; makes the directories and starts the threads. Collective.
bool ckpt_levels_open(ckpt_handle *handle);

// Ends the transfers and the threads, and removes the files of a run without a name. The handle
// need not have strides.
void ckpt_levels_close(ckpt_handle *handle, Ending ending);

#endif
