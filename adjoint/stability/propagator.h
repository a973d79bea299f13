// A linearized run, or its adjoint, as a map of Krylov vectors. spectrum.c and polish.c work with
// it. Everything here is collective, unless it says otherwise.
//
// A run from a velocity alone starts at first order and without a pressure, which would shift the
// eigenvalues by an amount that depends on its length. So the vectors hold all that one step hands
// to the next. About a frozen base a run is then a power of one step, and has that step's modes.
#ifndef NEKADJ_ADJOINT_STABILITY_PROPAGATOR_H
#define NEKADJ_ADJOINT_STABILITY_PROPAGATOR_H

#include "adjoint/krylov/linear_map.h"
#include "adjoint/krylov/packing.h"
#include "adjoint/stability/linear_run.h"

typedef enum { SIDE_DIRECT, SIDE_ADJOINT, SIDES } Side;

typedef struct {
  LinearRun *run;
  Side side;
  Packing packing;
} Propagator;

// It lives in the pool. The run, which repeats, outlives it.
bool propagator_init(Propagator *self, Pool *pool, LinearRun *run, Side side, Error *error);

// Not collective. The map of the whole run, and that of one step about the base's start.
LinearMap propagator_of_run(Propagator *self);
LinearMap propagator_of_step(Propagator *self);

// Takes a vector through so many of the latter, in place.
bool propagator_march(const Propagator *self, int64_t steps, double *vector, Error *error);

// Makes a vector from values of all fields, by taking them through at least LEVELS such steps.
// Uses the values up.
bool propagator_start(const Propagator *self, double *values, int64_t steps, double *vector,
                      Error *error);

// Gives the values that stand for a vector, as the flow admits them.
bool propagator_field(const Propagator *self, ComplexField vector, ComplexField field,
                      Error *error);

#endif
