// A field's Helmholtz equation by conjugate gradients, with Jacobi's preconditioner, for the
// iterative solver. All components are one vector, so they share each pass over the geometry and
// each reduction. Everything here is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_HELMHOLTZ_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_HELMHOLTZ_H

#include "sem/solvers/iterative/convergence.h"
#include "sem/solvers/solver.h"

typedef struct Helmholtz Helmholtz;

// It lives in the pool. `length` is the flow's length scale.
bool helmholtz_create(Pool *pool, const Boundary *boundary, double length, Helmholtz **created,
                      Error *error);

// The residual is the RMS of an acceleration, and the tolerance is relative to the RMS velocity
// over the flow's time scale. Uses the load up.
Convergence helmholtz_solve(Helmholtz *self, HelmholtzSolve solve, double *load, double *field);

#endif
