// The start of a named run, which either resumes from its files or removes them. interface/sweeps.c
// calls one of these functions with state 0 in place. Both are collective.
#ifndef CKPT_RESUME_H
#define CKPT_RESUME_H

#include "run/handle.h"

// Removes the files of any earlier run of that name.
bool ckpt_start_anew(ckpt_handle *handle);

// Loads the newest state that is whole on every rank, and sets report.resumed_state; lists the
// strides before it, and finds the adjoint state. Starts anew if there is no such state.
bool ckpt_load_run(ckpt_handle *handle);

#endif
