// A run of the linearized flow, forward by the tangent and back by the discrete adjoint, which
// `growth` and `eigen` build their maps from. Everything here is collective.
//
// The base is frozen, or it evolves: it then takes the case's own run beside the tangent, and the
// checkpoint library presents its states to the adjoint.
#ifndef NEKADJ_ADJOINT_STABILITY_LINEAR_RUN_H
#define NEKADJ_ADJOINT_STABILITY_LINEAR_RUN_H

#include "adjoint/gradient/trajectory.h"
#include "adjoint/stability/base_flow.h"
#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/tangent.h"

typedef struct {
  int64_t steps;
  // Each run goes on from the last, at the stepper's full order, and an evolving base is taken to
  // repeat. If not, each starts at first order, as a run of the flow does.
  bool repeats;
  Sweep *sweep;             // of an evolving base, which has just run once; NULL for a frozen one
  ckpt_options checkpoints; // for that
  const Watch *watch;
} LinearRunPlan;

typedef struct {
  Pool pool;
  const BaseFlow *base;
  LinearRunPlan plan;
  Tangent *tangent;
  Adjoint *adjoint;
  FlowState frozen; // the base at its start, at every level

  // Of an evolving base.
  FlowState present;
  double *last_levels[2]; // the older ones at its end, which come before its start if it repeats
  Trajectory trajectory;
  bool carries_tangent, is_kept; // of its latest run
} LinearRun;

// What it is given outlives the run, which must not move. Call linear_run_free whatever this
// returns.
bool linear_run_init(LinearRun *self, const BaseFlow *base, LinearRunPlan plan, Error *error);

void linear_run_free(LinearRun *self);

// Takes the tangent through the run. If the adjoint is to follow, `keep` spares it a run of the
// base.
bool linear_run_advance(LinearRun *self, bool keep, Error *error);

// Takes the adjoint back through the run.
bool linear_run_reverse(LinearRun *self, Error *error);

// These two take any number of steps, about the base at its start.
bool linear_run_advance_frozen(const LinearRun *self, int64_t steps, Error *error);
bool linear_run_reverse_frozen(const LinearRun *self, int64_t steps, Error *error);

#endif
