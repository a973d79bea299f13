// The Courant (CFL) number: how many node spacings the flow crosses in a step. A variable step
// follows it, and a sweep reports it.
#ifndef NEKADJ_SEM_OPERATORS_CFL_H
#define NEKADJ_SEM_OPERATORS_CFL_H

#include "sem/space/space.h"

typedef struct Courant Courant;

// It lives in the pool. Check the pool after.
const Courant *cfl_create(Pool *pool, const Space *space);

// Collective. The CFL number of a step of unit length.
double cfl_rate(const Courant *courant, const double *velocity);

#endif
