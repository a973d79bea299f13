// Joins schedules to memory and to the application. Nothing here votes: a failure is this rank's,
// and is left in handle->failure.
#ifndef CKPT_ACTIONS_H
#define CKPT_ACTIONS_H

#include "handle.h"

// Dry-runs the span's schedule and reserves its memory, so that nothing but a callback can fail
// while it runs. `replayed_steps` may be NULL.
bool ckpt_reserve_span(ckpt_handle *handle, Span span, int64_t *replayed_steps);

bool ckpt_take_step(ckpt_handle *handle, int64_t step);
bool ckpt_perform(ckpt_handle *handle, Action action);

// Performs what is left of handle->schedule.
bool ckpt_finish_schedule(ckpt_handle *handle);

#endif
