// The first sweep hashes a few states that replays will reach anyway, and the first replay to reach
// each must find the same. All ranks check the same states.
#ifndef CKPT_REPLAY_CHECK_H
#define CKPT_REPLAY_CHECK_H

#include "run/handle.h"

// Collective; either may fail on this rank alone. The state is the working one.
bool ckpt_take_check(ckpt_handle *handle, int64_t state);
bool ckpt_check_replay(ckpt_handle *handle, int64_t state);

#endif
