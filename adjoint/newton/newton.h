// The plain description of Newton's method for a steady or a periodic flow, and how far one has
// come. Nothing here is collective, unless it says so.
#ifndef NEKADJ_ADJOINT_NEWTON_NEWTON_H
#define NEKADJ_ADJOINT_NEWTON_NEWTON_H

#include "adjoint/newton/conserved.h"

// Of the linear solves by GMRES.
typedef struct {
  int subspace;
  int steps; // the time steps of one iteration, for a flow that stands still
} MarchSizes;

typedef struct {
  double tolerance; // on the RMS of du/dt, or of u(T) - u(0) over T
  int iterations;
  MarchSizes march;
} NewtonLimits;

typedef struct {
  int64_t begun, iterations;
  double residual; // of the best iterate,
  Drift drift;     // which leaves this out
} NewtonProgress;

// A solve that has had this many applications of its map is taken as it is.
enum { MOST_GMRES_ITERATIONS = 2000 };

// Whether the tolerance is the default, and so was not chosen with the case's units in mind.
bool newton_has_usual_tolerance(NewtonLimits limits);

// Whether a method whose steps are only rounding has converged. The residual has units, so in some
// of them the usual tolerance is beyond reach; only a tighter one is then a failure.
bool newton_accepts_stall(NewtonLimits limits, NewtonProgress progress);

// Sets the error of a method that has run out of iterations, or whose steps are only rounding.
// `remedy` is what else would help in the first case. Returns false.
bool newton_give_up(NewtonLimits limits, NewtonProgress progress, bool stalled, const char *remedy,
                    Error *error);

// Collective. Fails if the drift of a converged flow with these values is more than an error of the
// discretization.
bool newton_check_drift(const Flow *flow, const double *values, NewtonLimits limits,
                        NewtonProgress progress, Error *error);

#endif
