// A channel is a buffer, and the latest transfer to or from it. It turns outcomes into events and
// votes. All ranks start the same transfers on their channels.
#ifndef CKPT_CHANNEL_H
#define CKPT_CHANNEL_H

#include "run/vote.h"
#include "storage/worker.h"

typedef struct {
  Worker *worker; // borrowed
  char *buffer;
  Transfer transfer;
  bool unreported; // it has had no event
  bool unjudged;   // the ranks have not agreed on its outcome
  bool stranded;   // a write did not reach the archive, and that has been warned of
} Channel;

// Waits for the transfer before it. The header matters only to a write.
void ckpt_channel_start(ckpt_handle *handle, Channel *channel, TransferKind kind, Key key,
                        Header header);

void ckpt_channel_wait(ckpt_handle *handle, Channel *channel);

// Does not wait. The outcome is never judged.
void ckpt_channel_cancel(Channel *channel);

// Does not wait. Puts what this rank knows of an unjudged transfer in the vote.
void ckpt_channel_watch(ckpt_handle *handle, Channel *channel, Vote *vote);

// Collective, after such a vote that found no rank busy. Warns of mishaps, and gives every rank the
// transfer's failure, if it had one on any.
bool ckpt_channel_judge(ckpt_handle *handle, Channel *channel, const Vote *vote, Failure *loss);

// Collective. Waits, watches, votes and judges.
bool ckpt_channel_settle(ckpt_handle *handle, Channel *channel, Failure *loss);

// Collective. Reads a record into the buffer, and settles that.
bool ckpt_channel_fetch(ckpt_handle *handle, Channel *channel, Key key, Failure *loss);

#endif
