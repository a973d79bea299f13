// The pressure equation by the generalized conjugate residual method: GMRES in a form that needs no
// last application of its preconditioner. The iterative solver calls it for each projection. All of
// it is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_POISSON_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_POISSON_H

#include "sem/solvers/iterative/convergence.h"
#include "sem/solvers/solver.h"

typedef struct Poisson Poisson;

// It lives in the pool. Call poisson_release before freeing that, even after a failure.
// `length` is the flow's length scale.
bool poisson_create(Pool *pool, const Boundary *boundary, double length, Poisson **created,
                    Error *error);

void poisson_release(Poisson *self);

// In place. The residual is the RMS of a divergence, and the tolerance is relative to the RMS
// velocity over the length scale.
Convergence poisson_solve(Poisson *self, PressureSolve solve, double tolerance, double *pressure);

#endif
