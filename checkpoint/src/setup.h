#ifndef CKPT_SETUP_H
#define CKPT_SETUP_H

#include "handle.h"

// Collective. Judges the options, settles what ranks must know of each other, and begins the
// strategy. May fail on one rank alone, which the next vote reveals.
bool ckpt_set_up_run(ckpt_handle *handle, int64_t steps);

#endif
