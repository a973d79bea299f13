// The pressure's coarse space: functions that are continuous, and linear along each axis of an
// element. On those, E is the Laplacian. preconditioner.c adds its solve to that of Schwarz's
// method. All of it is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_CORRECTION_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_COARSE_CORRECTION_H

#include "sem/operators/boundary.h"

typedef struct CoarseCorrection CoarseCorrection;

// It lives in the pool. Call coarse_correction_release before freeing that, even after a failure.
bool coarse_correction_create(Pool *pool, const Boundary *boundary, CoarseCorrection **created,
                              Error *error);

void coarse_correction_release(CoarseCorrection *self);

// pressure = the coarse solution for a residual
void coarse_correction_apply(const CoarseCorrection *self, const double *residual,
                             double *pressure);

#endif
