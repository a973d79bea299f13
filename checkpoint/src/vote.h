// How ranks agree. Everything here is collective.
//
// A rank that fails puts the cause in handle->failure, drops what it was doing, and votes. All
// votes have one shape, so that vote meets whichever one the other ranks come to next.
#ifndef CKPT_VOTE_H
#define CKPT_VOTE_H

#include "handle.h"

// Each member comes back as its largest over the ranks.
typedef struct {
  int64_t finished; // this state is the last
  int64_t busy;     // the latest snapshot is still on its way to the disk
  int64_t lost;     // the ckpt_claim of a rank whose transfer failed
} Vote;

// Returns whether no rank has failed. Otherwise every rank gets the failure of the lowest that has.
// `vote` may be NULL.
bool ckpt_vote(ckpt_handle *handle, Vote *vote);

// Not collective. This rank's mark: positive, and largest for the lowest rank.
int64_t ckpt_claim(const ckpt_handle *handle);

// The rest may only follow a vote that passed, with nothing between that could fail on one rank.

// Replaces each value by its largest over the ranks.
bool ckpt_largest(ckpt_handle *handle, int64_t *values, int count);

// Gives every rank the failure of the one whose claim won.
bool ckpt_share_failure(ckpt_handle *handle, int64_t claim, Failure *failure);

// Not collective. Ends the run with a failure that every rank is known to have; returns false.
bool ckpt_fail_together(ckpt_handle *handle, const Failure *failure);

#endif
