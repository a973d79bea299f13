// What a resume needs beyond the strides: the final state, the adjoint state, and the present state
// when the application asks to stop. Everything here is collective.
#ifndef CKPT_SAVING_H
#define CKPT_SAVING_H

#include "run/handle.h"

// Saves the first sweep's present state. Always returns false, with CKPT_SUSPENDED or an error.
bool ckpt_saving_suspend_forward(ckpt_handle *handle, int64_t state);

// At the end of the first sweep. Settles where the adjoint starts, and saves the final state.
bool ckpt_saving_turn(ckpt_handle *handle);

// Before the reverse sweep. Loads the adjoint state, if a resume found one.
bool ckpt_saving_begin_reverse(ckpt_handle *handle);

// Before each step of the reverse sweep, replayed or reversed. Saves the adjoint state when that is
// due, releases the files that it makes needless, and suspends the run if asked.
bool ckpt_saving_poll(ckpt_handle *handle);

// After the reverse sweep. The write goes on while the application stores its results.
bool ckpt_saving_end_reverse(ckpt_handle *handle);

#endif
