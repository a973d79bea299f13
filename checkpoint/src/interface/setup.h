// The set-up of a run or a probe, before its first step. Both functions are collective, and may
// fail on one rank alone, which the next vote reveals.
#ifndef CKPT_SETUP_H
#define CKPT_SETUP_H

#include "run/handle.h"

// Checks the options, and settles what the ranks must know of each other, such as their regions'
// sizes.
bool ckpt_introduce_ranks(ckpt_handle *handle, int64_t steps);

// Does the same; then checks the callbacks and the budget, and chooses the strategy.
bool ckpt_set_up_run(ckpt_handle *handle, int64_t steps);

#endif
