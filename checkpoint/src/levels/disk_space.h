// The room that a run's files have, under the limit and on the disk itself. The final state and two
// adjoint states come first, then snapshots, and the tape last. Everything here is collective.
#ifndef CKPT_DISK_SPACE_H
#define CKPT_DISK_SPACE_H

#include "run/handle.h"

// Makes room for another snapshot if it can, by dropping the tape, and then with three levels the
// disk tier's oldest snapshots. Otherwise every rank gets the reason in `cause`.
bool ckpt_space_make(ckpt_handle *handle, Failure *cause);

// Finds how many of the snapshots that are wanted would fit.
bool ckpt_space_for_snapshots(ckpt_handle *handle, int64_t wanted, int64_t *snapshots);

// Finds how many of the entries of a stride, which starts at this state, may go to the disk. In a
// run of known length, each stride gets its share of what the snapshots to come will leave.
bool ckpt_space_for_tape(ckpt_handle *handle, int64_t state, int64_t *entries);

#endif
