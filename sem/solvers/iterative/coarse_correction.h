// The pressure's coarse space: functions that are continuous, and linear along each axis of an
// element. On those, E is the Laplacian. All of it is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_CORRECTION_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_CORRECTION_H

#include "sem/operators/boundary.h"

typedef struct LowestOrder LowestOrder;

// It lives in the pool. Call lowest_order_release before freeing that, even after a failure.
bool lowest_order_create(Pool *pool, const Boundary *boundary, const Problem *problem,
                         LowestOrder **created, Error *error);

void lowest_order_release(LowestOrder *self);

// pressure += the coarse solution for a residual
void lowest_order_add(const LowestOrder *self, const double *residual, double *pressure);

#endif
