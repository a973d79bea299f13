// Saves what a resume needs beyond the strides' snapshots: the final state, the adjoint state, and
// the present state when the application asks to stop. The sweeps call it as they go. Everything
// here is collective.
#ifndef CKPT_SAVING_H
#define CKPT_SAVING_H

#include "run/handle.h"

// Saves the first sweep's present state. Always returns false, with CKPT_SUSPENDED or an error.
bool ckpt_saving_suspend_forward(ckpt_handle *handle, int64_t state);

// Settles where the adjoint starts, and saves the final state. Call it at the end of the first
// sweep.
bool ckpt_saving_turn(ckpt_handle *handle);

// Loads the adjoint state, if a resume found one. Call it before the reverse sweep.
bool ckpt_saving_begin_reverse(ckpt_handle *handle);

// Saves the adjoint state when that is due, releases the files that this makes needless, and
// suspends the run if asked. Call it before each step of the reverse sweep, replayed or reversed.
bool ckpt_saving_poll(ckpt_handle *handle);

// Starts to save the last adjoint state, after the reverse sweep. The write goes on while the
// application stores its results.
bool ckpt_saving_end_reverse(ckpt_handle *handle);

#endif
