// The preconditioner of poisson.c, a cheap, fixed, linear map that is close to the inverse of E:
// overlapping Schwarz with a coarse solve, or else multigrid on finite volumes. All of it is
// collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_PRECONDITIONER_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_PRECONDITIONER_H

#include "sem/operators/boundary.h"

typedef struct Preconditioner Preconditioner;

// Schwarz. It lives in the pool. Call preconditioner_release before freeing that, even after a
// failure.
bool preconditioner_create(Pool *pool, const Boundary *boundary, Preconditioner **created,
                           Error *error);

// Changes to multigrid, which costs about three times as much, and does not mind thin elements.
bool preconditioner_use_multigrid(Preconditioner *self, Error *error);

void preconditioner_release(Preconditioner *self);

void preconditioner_apply(const Preconditioner *self, const double *residual, double *pressure);

#endif
