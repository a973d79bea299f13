// Votes, by which the ranks agree on failures and decisions. A vote is an all-reduce of maxima
// through the application's `agree` callback, so the library needs no MPI. Everything here is
// collective, unless it says otherwise.
//
// A rank that fails puts the cause in handle->failure, drops what it was doing, and votes. All
// votes have one shape, so that vote meets whichever one the other ranks come to next.
#ifndef CKPT_VOTE_H
#define CKPT_VOTE_H

#include "run/handle.h"

// How a transfer stands. A claim is that of ckpt_claim.
typedef struct {
  int64_t busy;   // it is under way
  int64_t lost;   // claims that it failed,
  int64_t mishap; // or that it survived something
} TransferStatus;

// How the writes of the tape stand. Times are in thousandths of a step.
typedef struct {
  int64_t entry_time, backlog;
  int64_t blocked;         // the present step's slot has not been written
  int64_t lost, lost_step; // claims that a write failed, and that write's step plus 1
} TapeStatus;

// Each member comes back as its largest over the ranks.
typedef struct {
  int64_t finished;                 // this state is the last
  int64_t suspend;                  // the application wants to stop
  TransferStatus transfer, archive; // the latter is a copy to the third level
  TapeStatus tape;
  int64_t claim; // of anything else
  int64_t value; // anything else that is not negative
} Vote;

// Takes a vote, and returns whether no rank has failed. Otherwise every rank gets the failure of
// the lowest that has. `vote` may be NULL.
bool ckpt_vote(ckpt_handle *handle, Vote *vote);

// Votes if some rank may have failed since the last vote. It precedes every callback that might
// communicate, and would wait for ever for such a rank.
bool ckpt_vote_if_due(ckpt_handle *handle);

// Returns this rank's claim to have a failure, or 0 if it has none. A claim is largest for the
// lowest rank, so a maximum elects one rank to tell the others its failure. Not collective.
int64_t ckpt_claim(const ckpt_handle *handle, const Failure *failure);

// The most values that one call of `agree` gets.
enum { AGREED_VALUES = 512 };

// The rest may only follow a vote that passed, with nothing between that could fail on one rank.

// Replaces each value by its largest over the ranks.
bool ckpt_allreduce_max(ckpt_handle *handle, int64_t *values, int count);

// Shows every rank's value, which is not negative, to a visitor, in the order of the ranks. Fails
// if two ranks have one number, and so would share their files.
typedef void RankVisitor(void *context, int rank, int64_t value);
bool ckpt_allgather(ckpt_handle *handle, int64_t value, RankVisitor *visit, void *context);

// Sums a size over the ranks.
bool ckpt_allreduce_sum(ckpt_handle *handle, int64_t size, double *sum);

// Gives every rank the failure of the one whose claim won.
bool ckpt_share_failure(ckpt_handle *handle, int64_t claim, Failure *failure);

// Ends the run with a failure that every rank is known to have; returns false. Not collective.
bool ckpt_fail_together(ckpt_handle *handle, const Failure *failure);

// Does the same with CKPT_ERROR_ARGUMENT.
bool ckpt_refuse_together(ckpt_handle *handle, const char *reason);

// Gives every rank the warning of the one whose claim won.
bool ckpt_warn_together(ckpt_handle *handle, int64_t claim, Failure cause, int64_t step,
                        const char *consequence);

#endif
