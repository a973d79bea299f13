// The tangent of a whole run: how its final state and its objective change along a direction of the
// controls (forward mode). The library and the dot-product test call it. Everything here is
// collective.
#ifndef NEKADJ_ADJOINT_GRADIENT_TANGENT_RUN_H
#define NEKADJ_ADJOINT_GRADIENT_TANGENT_RUN_H

#include "adjoint/objectives/objective.h"
#include "adjoint/steppers/tangent.h"
#include "base/watch.h"

typedef struct {
  Sweep *sweep;
  const Objective *objective; // of the sweep's last run, with a term selected
  Tangent *tangent;           // its pool has the arrays, and its state the final change
  Watch watch;                // optional: polled after each step

  // Of all fields, and zero at first. The tangent's perturbation may point at the last three.
  double *initial, *source, *boundary, *diffusivity;

  // Optional. Brings the perturbation up to date for the step that leaves the sweep's state.
  bool (*revise)(void *context, Error *error);
  void *context;

  double *load, *pressure; // scratch
} TangentRun;

// Call tangent_run_free whatever this returns.
bool tangent_run_init(TangentRun *self, Sweep *sweep, const Objective *objective, Error *error);

void tangent_run_free(TangentRun *self);

// Takes so many steps of the flow and of the changes of its data. Gives the objective's derivative
// through the states.
bool tangent_run_follow(const TangentRun *self, int64_t steps, double *derivative, Error *error);

#endif
