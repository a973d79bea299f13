// The stopping test that helmholtz.c and poisson.c share.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_CONVERGENCE_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_CONVERGENCE_H

#include <math.h>

#include "base/error.h"

enum { MOST_ITERATIONS = 2000 };

typedef struct {
  int iterations;
  double residual, target;
} Convergence;

// An iteration divides by squares of its residual. Those underflow once a flow or an adjoint has
// decayed for long enough, and the quotient would pass for a blow-up.
static inline double convergence_target(double wanted) {
  const double smallest = 1e-135;
  return fmax(wanted, smallest);
}

static inline bool convergence_goes_on(const Convergence *state) {
  return state->residual > state->target && isfinite(state->residual) &&
         state->iterations < MOST_ITERATIONS;
}

// Fails if the solve of that name stopped short of its target. A flow that has overflowed is not
// the solver's failure: the caller finds it, and knows more.
bool convergence_check(Convergence result, const char *name, Error *error);

#endif
