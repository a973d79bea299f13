// The choice of a variable step. It depends on nothing but the flow's state and its data, and is
// made of maxima, which no partition changes.
#ifndef NEKADJ_SEM_STEPPING_STEP_SIZE_H
#define NEKADJ_SEM_STEPPING_STEP_SIZE_H

#include "sem/stepping/flow.h"

// Not collective. Whether step_size_choose has a use for the CFL rate from before the last step.
bool step_size_follows_trend(const Flow *flow);

// Collective. The step to come, straight after flow_start or a step. Uses the flow's scratch.
double step_size_choose(Flow *flow, double rate_before);

#endif
