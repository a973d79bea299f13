// Running means of a flow's solution over time, and its Reynolds stresses. A sweep shows it each
// state once. Nothing here is collective.
//
// The integrals follow the trapezoidal rule, with the first step cut where the means begin. They
// are kept as means, by West's weighted form of Welford's update, so small fluctuations about a
// large mean lose no digits.
#ifndef NEKADJ_SEM_STEPPING_MEANS_H
#define NEKADJ_SEM_STEPPING_MEANS_H

#include "sem/stepping/flow_state.h"

// A zeroed one keeps nothing.
typedef struct {
  double from;      // the time at which they begin
  double duration;  // that they cover; until the last state, half of the next step is in it
  double *stresses; // the mean of u' u', as sem/space/tensor.h has it
  StateParts parts; // a twin of each part of the solution, with its roles, and then the rest
} Means;

// The means live in the pool, and must not move. Check the pool after.
void means_init(Means *means, Pool *pool, const FlowState *state, double from);

static inline bool means_are_kept(const Means *means) {
  return means->stresses != NULL;
}

// Adds a state, with its share of the steps before and after it. The state at step 0 starts anew.
void means_add(Means *means, const FlowState *state, bool last);

#endif
