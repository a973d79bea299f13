// Finite differences of the objective by the controls, each from whole forward runs. check.c
// compares a gradient with them. Everything here is collective.
#ifndef NEKADJ_ADJOINT_VERIFY_DIFFERENCES_H
#define NEKADJ_ADJOINT_VERIFY_DIFFERENCES_H

#include "adjoint/newton/steady.h"
#include "adjoint/objectives/objective.h"
#include "adjoint/verify/journal.h"
#include "adjoint/verify/slope.h"
#include "sem/stepping/sweep.h"

// The sweep's steps are frozen, so that every run takes the same. Each function leaves the design
// with the last change that it tried.
typedef struct {
  Sweep *sweep;
  Design *design;
  Objective *objective;
  double *trial;    // scratch: a change
  Steady *steady;   // in place of the sweep's steps, for a steady flow; or NULL
  Journal *journal; // or NULL
} Differences;

// The objective after the change distance * direction. `trial` is left with that change, in which
// each number has what its sum with the case's value makes of it.
bool differences_objective(const Differences *differences, const double *direction, double distance,
                           double *value, Error *error);

// Not collective. Whether the failure of a run ends the check, as a suspension does. Any other lies
// in the run's controls.
static inline bool differences_must_stop(const Error *error) {
  return error->external || error->kind == ERROR_SUSPENDED;
}

// The slope along a direction. `curve` says what is known beforehand, and needs no function. A run
// that fails only marks its distance as too long; the last such error is left in `setback`. After
// one that ends the check, no more are taken.
Slope differences_slope(const Differences *differences, const double *direction, Curve curve,
                        Error *setback);

// The L2 gradient by the initial field, which is a control, from a central difference of each free
// nodal value in turn. `distance` is the L2 norm of each change, and `direction` is scratch.
bool differences_gradient(const Differences *differences, double distance, double *direction,
                          double *gradient, Error *error);

#endif
