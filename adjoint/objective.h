// The scalar that is differentiated: a function of the initial and the final velocity.
// Everything here is collective.
#ifndef NEKADJ_ADJOINT_OBJECTIVE_H
#define NEKADJ_ADJOINT_OBJECTIVE_H

#include "adjoint/goal.h"
#include "sem/space.h"

typedef struct {
  const Space *space;
  const double *initial, *final;
} Endpoints;

double objective_value(ObjectiveKind kind, const Endpoints *ends);

// The partial derivatives, as L2 gradients.
void objective_derivatives(ObjectiveKind kind, const Endpoints *ends, double *by_initial,
                           double *by_final);

#endif
