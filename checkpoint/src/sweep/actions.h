// Performs a schedule's actions on the memory tier and the application, for the strategies.
// Functions that call the application are collective. Any may fail on this rank alone.
#ifndef CKPT_ACTIONS_H
#define CKPT_ACTIONS_H

#include "run/handle.h"

// Dry-runs the span's schedule, reserves its memory, and leaves it started, so that only the
// application can make it fail. `cost` may be NULL.
bool ckpt_start_span(ckpt_handle *handle, Schedule *schedule, Span span, Cost *cost);

// Makes room for everything below this place.
bool ckpt_reserve(ckpt_handle *handle, Place place);

// Has the application take a step, and completes the tape entry that waits for it, if one does.
bool ckpt_take_step(ckpt_handle *handle, int64_t step);

// Performs one action, and reports it as an event.
bool ckpt_perform(ckpt_handle *handle, Action action);

// Reverses a step from its tape entry, in a memory that holds nothing but entries.
bool ckpt_reverse_from_tape(ckpt_handle *handle, int64_t step, int64_t slot);

// Follows a schedule through the first sweep: passes on its actions up to this state's step,
// and takes the checks. Those of earlier states, which a resume has skipped, are dropped.
bool ckpt_follow_first_sweep(ckpt_handle *handle, Schedule *schedule, int64_t state,
                             bool (*perform)(ckpt_handle *handle, Action action));

// These perform what is left of a schedule, and of handle->schedule.
bool ckpt_perform_schedule(ckpt_handle *handle, Schedule *schedule);
bool ckpt_finish_schedule(ckpt_handle *handle);

#endif
