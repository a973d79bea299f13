// The first sweep's way to the disk. Everything here is collective.
#ifndef CKPT_PUSHES_H
#define CKPT_PUSHES_H

#include "run/strides.h"

// After a vote that watched strides->states: takes in the latest write, if it has ended everywhere.
bool ckpt_pushes_judge(ckpt_handle *handle, const Vote *vote);

// Waits for the latest write, takes it in, and sets strides->full if another would not fit.
bool ckpt_pushes_settle(ckpt_handle *handle);

// Starts a stride at the working state, and starts to write its snapshot. The latest write has been
// taken in; if it failed, its stride joins the one before.
bool ckpt_push(ckpt_handle *handle, int64_t state);

// The push of a suspension, which is made even if the disk is full, and is waited for. `loss` says
// whether its write failed.
bool ckpt_push_last(ckpt_handle *handle, int64_t state, Failure *loss);

#endif
