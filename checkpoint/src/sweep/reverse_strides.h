// The reverse sweep of a run that has strides. It takes each step from the tape on disk if that has
// it, and otherwise goes back to the stride's snapshot, which has been read ahead. Everything here
// is collective.
#ifndef CKPT_REVERSE_STRIDES_H
#define CKPT_REVERSE_STRIDES_H

#include "run/handle.h"

// Predicts the replays, at the end of the first sweep.
bool ckpt_predict_stride_replays(ckpt_handle *handle);

// Reverses the steps that are left.
bool ckpt_reverse_strides(ckpt_handle *handle);

#endif
