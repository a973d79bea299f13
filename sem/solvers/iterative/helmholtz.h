// A field's Helmholtz equation by conjugate gradients, with Jacobi's preconditioner, for the
// iterative solver and for short steps of the planar one. All components are one vector, so they
// share each pass over the geometry and each reduction. The first two functions are collective.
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

// Returns about how many iterations a solve takes with a tolerance of zero.
double helmholtz_iterations_to_rounding(const Helmholtz *self, HelmholtzSolve solve);

#endif
