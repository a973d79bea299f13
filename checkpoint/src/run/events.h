// The events that the library reports through the application's callback: actions, transfers and
// warnings. Their times are those of ckpt_seconds. Nothing here is collective.
#ifndef CKPT_EVENTS_H
#define CKPT_EVENTS_H

#include "run/handle.h"

// Reports an action that has just ended.
void ckpt_event_action(ckpt_handle *handle, Action action, double start);

// Reports a transfer, or a wait for one.
void ckpt_event_transfer(ckpt_handle *handle, const char *name, Tier tier, int64_t step,
                         double start, double end);

// Reports a warning, as "cause; consequence".
void ckpt_event_warning(ckpt_handle *handle, int64_t step, const Failure *cause,
                        const char *consequence);

// Reports, as one advance, the first sweep's steps since its last action.
void ckpt_event_first_sweep(ckpt_handle *handle, int64_t state);

#endif
