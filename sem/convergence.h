// When an iteration stops.
#ifndef NEKADJ_SEM_CONVERGENCE_H
#define NEKADJ_SEM_CONVERGENCE_H

#include <math.h>
#include <stdbool.h>

enum { MOST_ITERATIONS = 2000 };

typedef struct {
  int iterations;
  double residual, target;
} Convergence;

// For a velocity whose RMS is `size`. The flow's tolerance is in the case's units, as in Nek5000,
// unless its velocity is so small that this would be no bound.
static inline double convergence_target(double tolerance, double size, bool moving) {
  return tolerance * (moving ? fmin(size, 1) : size);
}

static inline bool convergence_goes_on(const Convergence *state) {
  return state->residual > state->target && isfinite(state->residual) &&
         state->iterations < MOST_ITERATIONS;
}

#endif
