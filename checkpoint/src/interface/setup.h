// Both are collective, and may fail on one rank alone, which the next vote reveals.
#ifndef CKPT_SETUP_H
#define CKPT_SETUP_H

#include "run/handle.h"

// Judges the options, and settles what ranks must know of each other.
bool ckpt_introduce_ranks(ckpt_handle *handle, int64_t steps);

// The same; then judges the callbacks and the budget, and chooses the strategy.
bool ckpt_set_up_run(ckpt_handle *handle, int64_t steps);

#endif
