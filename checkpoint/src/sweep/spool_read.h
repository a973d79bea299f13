// The reverse sweep's part of the tape on disk. Entries are read ahead into the ring, last first.
// While a stride's other steps are replayed, they get the slots that its schedule has done with.
#ifndef CKPT_SPOOL_READ_H
#define CKPT_SPOOL_READ_H

#include "levels/spool.h"

// Returns the earliest state that the tape alone takes the adjoint back to, from this one.
int64_t ckpt_spool_reach(const Spool *spool, int64_t state);

// Sets where the reads start. Call it before the first reversal.
void ckpt_spool_begin_reverse(ckpt_handle *handle);

// Reverses steps for as long as the tape has them. Collective.
bool ckpt_spool_play(ckpt_handle *handle);

// Frees the memory for a schedule that will reverse the steps back to this state.
bool ckpt_spool_skip_to(ckpt_handle *handle, int64_t state);

// Reads on below that state, into the memory above so many bytes.
void ckpt_spool_read_ahead(ckpt_handle *handle, int64_t state, double floor_bytes);

#endif
