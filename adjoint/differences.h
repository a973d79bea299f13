// Finite differences of the objective by the initial field. Everything here is collective.
#ifndef NEKADJ_ADJOINT_DIFFERENCES_H
#define NEKADJ_ADJOINT_DIFFERENCES_H

#include "adjoint/goal.h"
#include "sem/sweep.h"

// The sweep's steps are frozen, so that every run takes the same.
typedef struct {
  Sweep *sweep;
  ObjectiveKind objective;
  const double *initial;
  double *trial; // scratch: a field
} Differences;

// The objective from initial + distance * direction.
bool differences_objective(const Differences *differences, const double *direction, double distance,
                           double *value, Error *error);

// The central difference along a direction.
bool differences_slope(const Differences *differences, const double *direction, double distance,
                       double *slope, Error *error);

// The L2 gradient, from a central difference of each free nodal value in turn. `distance` is the L2
// norm of each change, and `direction` is scratch.
bool differences_gradient(const Differences *differences, double distance, double *direction,
                          double *gradient, Error *error);

#endif
