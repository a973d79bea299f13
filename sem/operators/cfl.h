// The Courant (CFL) number: how many node spacings the flow crosses in a step. A variable step
// follows it, and a sweep reports it.
#ifndef NEKADJ_SEM_OPERATORS_CFL_H
#define NEKADJ_SEM_OPERATORS_CFL_H

#include "sem/space/space.h"

// What turns a velocity into its rates along the reference axes: [batch]. Check the pool
// after.
Metric *cfl_create_metric(Pool *pool, const Space *space);

// Collective. The CFL number of a step of unit length.
double cfl_rate(const Space *space, const Metric *metrics, const double *velocity);

#endif
