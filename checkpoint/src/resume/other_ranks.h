// The records that a run saved when it had another number of ranks. They stay as they are until
// they are needed. Then each is read by one rank that can see it, and the application deals the
// values out. Everything here is collective.
#ifndef CKPT_OTHER_RANKS_H
#define CKPT_OTHER_RANKS_H

#include "run/handle.h"

// A key, and how many ranks wrote it.
typedef struct {
  Key key;
  int ranks;
} Saved;

// Tells whether a record of each of those ranks, which may be the present ones, lies on this tier
// or a later one.
bool ckpt_saved_is_there(ckpt_handle *handle, Saved saved, Tier tier, bool *is_there);

// Reads the records, and gives every rank the reason in `loss` if they are not all whole.
bool ckpt_other_ranks_verify(ckpt_handle *handle, Saved saved, Failure *loss);

// Does the same, and has the application deal them out. After a loss its regions hold anything.
bool ckpt_other_ranks_deal(ckpt_handle *handle, Saved saved, Failure *loss);

#endif
