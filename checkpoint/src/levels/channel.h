// A channel is a buffer, and the latest transfer between it and the disk; strides.h owns a few. All
// ranks start the same transfers on their channels. To judge a transfer is to agree, by a vote, on
// whether it succeeded on all of them.
#ifndef CKPT_CHANNEL_H
#define CKPT_CHANNEL_H

#include "run/vote.h"
#include "storage/worker.h"

#define UNARCHIVED "files that cannot be archived stay on the disk tier"

typedef struct {
  Worker *worker; // borrowed
  char *buffer;
  Transfer transfer;
  bool unreported; // it has had no event
  bool unjudged;   // the ranks have not agreed on its outcome
  bool stranded;   // a write did not reach the archive, and that has been warned of
} Channel;

// Starts a transfer, after waiting for the one before. The header matters only to a write.
void ckpt_channel_start(ckpt_handle *handle, Channel *channel, TransferKind kind, Key key,
                        Header header);

// Waits for any transfer of a worker, at most until the deadline, and reports the wait as an event.
// Returns whether it has ended.
bool ckpt_await(ckpt_handle *handle, Worker *worker, const Transfer *transfer, double deadline);

// Reports a transfer that has ended as an event.
void ckpt_report_transfer(ckpt_handle *handle, const Transfer *transfer);

// Waits for this rank's transfer, and reports it as an event.
void ckpt_channel_wait(ckpt_handle *handle, Channel *channel);

// Cancels the transfer without waiting. Its outcome is never judged.
void ckpt_channel_cancel(Channel *channel);

// Puts what this rank knows of an unjudged transfer in a vote, without waiting.
void ckpt_channel_watch(ckpt_handle *handle, Channel *channel, TransferStatus *status);

// Gives every rank the transfer's failure in `loss`, if it had one on any, and warns of mishaps.
// Collective, after a vote that watched the channel and found no rank busy.
bool ckpt_channel_judge(ckpt_handle *handle, Channel *channel, TransferStatus status,
                        Failure *loss);

// The jobs that wrote some records. Both ends are kept as maxima, which one all-reduce gives.
typedef struct {
  int64_t latest, minus_earliest;
} JobRange;

static inline JobRange ckpt_no_jobs(void) {
  return (JobRange){-INT64_MAX, -INT64_MAX};
}

// Once the ranks have changed, two jobs may have saved one state with its partial sums divided
// differently, and their records must not be mixed. This adds every rank's header, which may be
// NULL, to the range, and gives every rank a `loss` unless that has just one job. Collective.
bool ckpt_compare_jobs(ckpt_handle *handle, const Header *header, int64_t step, JobRange *jobs,
                       Failure *loss);

// Waits for the transfer, votes on it and judges it. Collective.
bool ckpt_channel_settle(ckpt_handle *handle, Channel *channel, Failure *loss);

// Reads a record into the buffer, and settles that. Collective.
bool ckpt_channel_fetch(ckpt_handle *handle, Channel *channel, Key key, Failure *loss);

#endif
