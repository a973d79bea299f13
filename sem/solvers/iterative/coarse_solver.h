// The coarse-grid solver: a cheap, fixed, linear inverse of a positive definite matrix that is
// given element by element. It is exact if the matrix is small, and else a cycle of multigrid.
// coarse_correction.c calls it. All of it is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_SOLVER_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_SOLVER_H

#include "sem/space/subset.h"

typedef struct {
  const Mesh *mesh;
  int size;               // of an element's matrix
  const Subset *unknowns; // outlives the solver
  const double *matrices; // [element][size][size]
} CoarseSystem;

typedef struct CoarseSolver CoarseSolver;

// It lives in the pool. Call coarse_solver_release before freeing that, even after a failure.
bool coarse_solver_create(Pool *pool, const CoarseSystem *system, CoarseSolver **created,
                          Error *error);

void coarse_solver_release(CoarseSolver *self);

// Replaces this rank's parts of the right side by the solution: [unknown].
void coarse_solver_apply(const CoarseSolver *self, double *values);

#endif
