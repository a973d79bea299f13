// Periodic flows, stable or not, by Newton's method on u(T) - u(0): single shooting. The command
// `orbit` calls it. Everything here is collective.
//
// A shot is a run like any other, from values alone, in a fixed number of steps of T over that
// number. GMRES finds Newton's step from differences of shots, which cost half of what the flow and
// its tangent do together. Unless the flow is forced, T is one more unknown, and a step is kept
// orthogonal to the flow's own motion.
#ifndef NEKADJ_ADJOINT_NEWTON_SHOOTING_H
#define NEKADJ_ADJOINT_NEWTON_SHOOTING_H

#include "adjoint/krylov/gmres.h"
#include "adjoint/krylov/packing.h"
#include "adjoint/newton/newton.h"
#include "sem/stepping/sweep.h"

typedef struct {
  double *start, *end; // values of all fields
  double period;
  double residual; // the RMS of their difference, over the period, less the drift
  Drift drift;
} Shot;

typedef struct {
  Pool pool;
  Flow flow;
  Sweep sweep;
  NewtonLimits limits;
  Watch watch; // optional
  bool forced; // the data depend on time, so the period is given
  double first_period;
  Conserved conserved;

  StateParts parts; // all of the rest but the scratch
  NewtonProgress progress;
  struct {
    double tolerance;   // of the next solve
    double first_speed; // the RMS of du/dt at the first shot's end
    int64_t is_stalled;
  } control;
  Shot present, best;
  Gmres *gmres;

  Shot trial;
  PackedField change;
  double *step, *motion; // packed; the latter is du/dt at the end, of unit length, or zero
  double speed;          // the length that it had
} Shooting;

// The arrays of all fields that it keeps, besides those of GMRES and a state.
enum { SHOOTING_FIELDS = 9 };

// The flow takes a known number of fixed steps, and outlives the method.
bool shooting_create(const Flow *flow, NewtonLimits limits, Shooting **created, Error *error);

void shooting_destroy(Shooting **self);

// Searches from values of all fields, or goes on from the parts.
bool shooting_find(Shooting *self, const double *guess, Error *error);

// Not collective. The flow whose run is a shot of this period.
Flow shooting_flow(const Shooting *self, double period);

#endif
