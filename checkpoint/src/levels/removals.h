// A queue of files that the I/O thread removes in the background, for the strides and the archive.
// Nothing here is collective, unless it says so.
#ifndef CKPT_REMOVALS_H
#define CKPT_REMOVALS_H

#include "levels/channel.h"

enum { REMOVALS = 8 }; // may be queued before the solver waits

typedef struct {
  Channel channels[REMOVALS]; // used in turn
  int64_t count;              // of the removals so far
} Removals;

// Starts one of the three kinds of removal.
void ckpt_removals_start(ckpt_handle *handle, TransferKind kind, Key key);

// Waits for this rank's removals.
void ckpt_removals_finish(ckpt_handle *handle);

// Removes what a failed write has left on other ranks, before any can try again. Collective.
bool ckpt_remove_failed_write(ckpt_handle *handle, TransferKind kind, Key key);

#endif
