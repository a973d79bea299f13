// The choice of the next step's size, for flow_step. A variable one follows a target CFL number.
// It depends on nothing but the state and the flow's data, and is made of maxima, which no
// partition changes. Both functions are collective.
#ifndef NEKADJ_SEM_STEPPING_STEP_SIZE_H
#define NEKADJ_SEM_STEPPING_STEP_SIZE_H

#include "sem/stepping/flow_solves.h"

// Before a step: the state's CFL rate if the next choice has a use for it, and otherwise zero.
double step_size_rate_before(const Flow *flow, const FlowState *state);

// The step to come, at step 0 or straight after a step. Uses the flow's workspace.
double step_size_choose(const Flow *flow, const FlowState *state, double rate_before);

#endif
