// The multifrontal Cholesky factorization of a sum of element matrices, and solves with it. Each
// rank holds the panels of its own fronts. The pressure and the Helmholtz equations both use it.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_CHOLESKY_H
#define NEKADJ_SEM_SOLVERS_PLANAR_CHOLESKY_H

#include "sem/solvers/planar/fronts.h"

typedef struct {
  const char *name; // of the equation, for messages
  // Writes at least the lower triangle, by columns, in the order of the element's unknowns. Returns
  // false if it finds the whole singular.
  bool (*fill)(const void *context, LocalIndex element, double *matrix);
  const void *context;
} ElementMatrices;

typedef struct {
  const Fronts *fronts;
  double *panels;
  double *work;
} Cholesky;

// Takes room for a factor, which costs nothing until it is used. Check the pool after.
Cholesky cholesky_create(Pool *pool, const Fronts *fronts);

// Collective. Factors a matrix, in place of any earlier one. Fails unless it is positive definite.
bool cholesky_factor(const Cholesky *self, ElementMatrices matrices, Error *error);

// Collective. Solves in place for [side][slot], with at most MOST_SIDES sides. The right side is
// the sum of the ranks' vectors, and every rank that has a slot for an unknown gets the same bits.
void cholesky_solve(const Cholesky *self, int sides, double *vectors);

#endif
