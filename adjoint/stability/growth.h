// Optimal transient growth, for the command `growth`: the divergence-free disturbances of a frozen
// flow that gain the most energy over a run. They are found by Lanczos's method, on a tangent run
// followed by an adjoint one.
#ifndef NEKADJ_ADJOINT_STABILITY_GROWTH_H
#define NEKADJ_ADJOINT_STABILITY_GROWTH_H

#include "adjoint/stability/frozen.h"
#include "adjoint/stability/krylov.h"

typedef struct {
  double growth; // the final energy over the initial one
  double residual;
  double *initial, *final; // fields; the first has unit norm
} GrowthMode;

// Collective. Finds options->count modes, the largest first. Their fields live in the pool.
bool growth_find(const Frozen *frozen, int64_t steps, const KrylovOptions *options, Pool *pool,
                 GrowthMode *modes, Error *error);

#endif
