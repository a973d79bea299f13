// All that one step hands to the next.
#ifndef NEKADJ_SEM_STEPPING_FLOW_STATE_H
#define NEKADJ_SEM_STEPPING_FLOW_STATE_H

#include "sem/space/parts.h"
#include "sem/space/space.h"
#include "sem/stepping/multistep.h"

typedef struct {
  const Space *space;
  int order;
  bool variable;

  Clock clock;
  double *velocity;
  double *pressure;
  double *older_pressure; // at order 3
  double *potential;      // the last projection's, if a solver or an adjoint has a use for it

  // With a fixed step, later weights are known: what older levels add to the next two right sides.
  double *sums[2];
  // With a variable step, the older levels themselves: `order - 1` of u, and two of f.
  double *older_velocity[2];
  double *older_forcing[2];

  StateParts parts;
} FlowState;

// The state lives in the pool, and must not move. Check the pool after.
void flow_state_init(FlowState *state, Pool *pool, const Space *space, const Stepping *stepping);

// Starts from a velocity at step 0, with no history.
void flow_state_reset(FlowState *state, double time, const double *velocity);

// Keeps the velocity and the time, and starts up again from first order.
void flow_state_forget(FlowState *state);

// Turns the present level's load f into the next step's sum over the levels of u and f, and adds
// the present level to the history.
void flow_state_sum_levels(FlowState *state, const StepWeights *weights, double *load);

// Replaces the pressure by its extrapolation p*, and adds it to the history.
void flow_state_extrapolate_pressure(FlowState *state, const StepWeights *weights);

#endif
