// Optimal transient growth, for the command `growth`: the divergence-free disturbances that gain
// the most energy over a run. They are found by Lanczos's method, on a tangent run followed by an
// adjoint one. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STABILITY_GROWTH_H
#define NEKADJ_ADJOINT_STABILITY_GROWTH_H

#include "adjoint/krylov/packing.h"
#include "adjoint/krylov/ritz.h"
#include "adjoint/stability/linear_run.h"

typedef struct {
  double growth; // the final energy over the initial one
  double residual;
  double *initial, *final; // fields; the first has unit norm
} GrowthMode;

typedef struct {
  int64_t found;     // so far
  GrowthMode *modes; // the largest first
  Arnoldi arnoldi;

  LinearRun *run;
  RitzSearch search;
  PackedField disturbance;
  ComplexField vector, image;
} Growth;

// The arrays of all fields that it keeps, besides Arnoldi's and the modes'.
enum { GROWTH_FIELDS = 5 };

// Declares all that it needs to go on among the parts, in whose pool it lives. It must not move.
bool growth_init(Growth *self, LinearRun *run, KrylovLimits limits, StateParts *parts,
                 Error *error);

// Finds the modes, or goes on from the parts.
bool growth_find(Growth *self, Error *error);

#endif
