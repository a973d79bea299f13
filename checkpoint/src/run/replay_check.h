// The replay check, which catches a step that depends on something outside the regions. The first
// sweep hashes a few states that replays will reach anyway, and the first replay to reach each must
// find the same. All ranks check the same states.
#ifndef CKPT_REPLAY_CHECK_H
#define CKPT_REPLAY_CHECK_H

#include "run/handle.h"

// Notes the hash and the norm of the working state. Collective, but may fail on this rank alone.
bool ckpt_take_check(ckpt_handle *handle, int64_t state);

// Compares the working state with its check, if it has one. Collective in the same way.
bool ckpt_check_replay(ckpt_handle *handle, int64_t state);

#endif
