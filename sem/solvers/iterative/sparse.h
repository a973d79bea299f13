// A cheap, fixed, linear inverse of a positive definite matrix that is given element by element:
// exact if it is small, and else a cycle of multigrid. coarse_correction.c calls it. All of it is
// collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_SPARSE_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_SPARSE_H

#include "sem/space/subset.h"

typedef struct {
  const Mesh *mesh;
  int size;               // of an element's matrix
  const Subset *unknowns; // outlives the solver
  const double *matrices; // [element][size][size]
} ElementMatrices;

typedef struct Sparse Sparse;

// It lives in the pool. Call sparse_release before freeing that, even after a failure.
bool sparse_create(Pool *pool, const ElementMatrices *system, Sparse **created, Error *error);

void sparse_release(Sparse *self);

// Replaces this rank's parts of the right side by the solution: [unknown].
void sparse_solve(const Sparse *self, double *values);

#endif
