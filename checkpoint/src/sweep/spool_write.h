// The first sweep's part of the tape on disk. It tapes a stride's last steps, as many as
// schedule/spooling.h allows at the disk's present speed, and never waits for one. Where the run's
// length is known, its last entries stay in the ring and are not written.
#ifndef CKPT_SPOOL_WRITE_H
#define CKPT_SPOOL_WRITE_H

#include "levels/spool.h"

// Takes the ring's memory, before the first step.
bool ckpt_spool_begin_forward(ckpt_handle *handle);

// At each state but the last: submits the entries so far, and puts how they stand in the vote.
void ckpt_spool_watch(ckpt_handle *handle, int64_t state, Vote *vote);

// After that vote and any push, and before the step: decides whether to tape it. Collective.
bool ckpt_spool_record(ckpt_handle *handle, int64_t state, const Vote *vote);

// At the last state: cancels the writes, and cuts the list to what every rank has. Collective.
bool ckpt_spool_end_forward(ckpt_handle *handle);

#endif
