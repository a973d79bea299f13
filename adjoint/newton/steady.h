// Steady flows, stable or not, by Newton's method. The command `steady` calls it, and so do steady
// gradients. Everything here is collective.
//
// Its safeguard is pseudo-transient continuation: a step solves (s B - J) x = B du/dt, which is one
// of implicit Euler's of length 1 / s. The shift s starts at zero, rises where the equations'
// curvature spoils a step, and falls back to zero as the flow settles.
#ifndef NEKADJ_ADJOINT_NEWTON_STEADY_H
#define NEKADJ_ADJOINT_NEWTON_STEADY_H

#include "adjoint/newton/shifted.h"

typedef struct {
  double *values;
  Multipliers multipliers;
  double residual; // the RMS of du/dt, less the drift
  Drift drift;
} SteadyIterate;

typedef struct {
  Pool pool;
  Flow flow; // with tight solves, and no subcycling
  NewtonLimits limits;
  Watch watch; // optional
  Conserved conserved;
  ShiftedSolver *solver;

  bool resume; // the next search goes on from the parts

  // In a series of nearby flows, each search ends with a step beyond the tolerance, so that even
  // the smallest change of the data shows. It starts from the warm start, once one is kept.
  double *warm_start; // NULL unless it is one of a series
  int64_t has_warm_start;

  StateParts parts; // all of the rest but the scratch
  NewtonProgress progress;
  struct {
    double shift;
    double curvature; // the share of the residual that the next step is expected to leave
    double size;      // the largest RMS of the values after a step
    int64_t is_stalled, is_polished;
  } control;
  SteadyIterate present, best;
  double *rate; // du/dt of the present one

  SteadyIterate trial;
  double *step, *trial_rate, *load;
} Steady;

// The arrays of all fields that it keeps, besides its solver's.
enum { STEADY_FIELDS = 8 };

// The flow's data do not depend on time, and it has no explicit filter. It outlives the method.
bool steady_create(const Flow *flow, NewtonLimits limits, bool series, Steady **created,
                   Error *error);

void steady_destroy(Steady **self);

// Searches from values of all fields, which need not meet the boundary conditions. Leaves the
// flow that it finds in a state, at step 0.
bool steady_find(Steady *self, const double *guess, FlowState *state, Error *error);

// Not collective. Does the same with the best iterate of a search that has begun.
void steady_fill_state(const Steady *self, FlowState *state);

// Not collective. Makes the last search's flow the start of the next ones, in a series.
void steady_keep_warm_start(Steady *self);

// Not collective. Declares the warm start among some parts.
void steady_declare_warm_start(Steady *self, StateParts *parts);

// The time over which a force acts on the best iterate, as a run's length would be.
double steady_duration(const Steady *self);

#endif
