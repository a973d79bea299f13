// The inverse of the hybridized pressure matrix, by static condensation. hybrid_poisson.c calls it.
//
//   [F  G] [p]   [r]
//   [G' A] [l] = [0]
//
// F has a dense block for each element, and the multipliers l have the sparse Schur complement
// A - G' F^-1 G, which is factored. Memory limits a solve's speed, so G = D B^-1 C' is not stored:
// the divergence's kernels apply it.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_CONDENSATION_H
#define NEKADJ_SEM_SOLVERS_PLANAR_CONDENSATION_H

#include "sem/solvers/planar/copies.h"

typedef struct Condensation Condensation;

typedef struct {
  const Boundary *plane;
  const Boundary *span; // of the component along z; NULL without a spanwise wavenumber
} VelocityBoundaries;

// Collective. Adds 1 to every entry of the block of the element `anchored`, unless that is -1. It
// lives in the pool.
bool condensation_create(Pool *pool, VelocityBoundaries velocity, const Dissection *dissection,
                         const Copies *copies, LocalIndex anchored, Condensation **created,
                         Error *error);

// Collective. Replaces r by p.
void condensation_solve(const Condensation *self, double *pressure);

#endif
