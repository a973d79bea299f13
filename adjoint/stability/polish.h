// Turns a rough mode of a frozen flow in 2D into an exact one of its time step, and finds the
// adjoint mode with it, for a few hundred steps in all. spectrum.c calls it. Everything here is
// collective.
//
// Inverse iteration with the factored operator first gives the two modes of the equations, which
// differ from those of the step by the step's error. Neumaier's residual inverse iteration then
// takes that out: it measures a mode's residual over one step, and corrects the mode with the same
// factors.
#ifndef NEKADJ_ADJOINT_STABILITY_POLISH_H
#define NEKADJ_ADJOINT_STABILITY_POLISH_H

#include "adjoint/stability/eigenmode.h"
#include "adjoint/stability/propagator.h"
#include "sem/linear/factored_operator.h"

typedef struct {
  Pool pool;
  Propagator *propagators; // [side]
  const Space *whole;
  double tolerance;
  FactoredOperator *factored;
  ComplexField modes[SIDES]; // of the equations
  ComplexField field, correction;
  ComplexField vector, image;
} Polish;

// The arrays of all fields that it keeps, and the Krylov vectors.
enum { POLISH_FIELDS = 8, POLISH_VECTORS = 4 };

// The propagators outlive it. Call polish_free whatever this returns.
bool polish_init(Polish *self, Propagator *propagators, double tolerance, Error *error);

void polish_free(Polish *self);

// Factors the operator at a rough direct mode, and finds the modes of the equations. Gives their
// eigenvalue, which is NaN if the iteration has not settled.
bool polish_locate(Polish *self, const Eigenmode *rough, double complex *eigenvalue, Error *error);

// After that, finds the step's mode of one side, with its residual over the whole run. A residual
// above the tolerance is no failure.
bool polish_mode(Polish *self, Side side, double complex eigenvalue, Eigenmode *mode, Error *error);

#endif
