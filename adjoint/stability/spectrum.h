// Linear global modes, for the command `eigen`: the least stable modes of the flow's linearization
// about a frozen state, or of its adjoint. They are found by Arnoldi's method on a run of time
// steps (the time-stepper approach).
#ifndef NEKADJ_ADJOINT_STABILITY_SPECTRUM_H
#define NEKADJ_ADJOINT_STABILITY_SPECTRUM_H

#include "adjoint/stability/frozen.h"
#include "adjoint/stability/krylov.h"

typedef enum { SPECTRUM_DIRECT, SPECTRUM_ADJOINT } SpectrumSide;

// It varies as exp(eigenvalue t); an adjoint one does so backward in time.
typedef struct {
  double complex eigenvalue; // of a conjugate pair, the one with a positive frequency
  double residual;
  // Divergence-free fields that have unit norm together. They are orthogonal, and the first is the
  // larger.
  double *real, *imaginary;
} Eigenmode;

// Collective. Finds options->count modes, the least stable first, from runs of so many steps.
// Their fields live in the pool.
bool spectrum_find(const Frozen *frozen, SpectrumSide side, int64_t steps,
                   const KrylovOptions *options, Pool *pool, Eigenmode *modes, Error *error);

#endif
