// The step's linearization, which carries a small change forward. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STEPPERS_TANGENT_H
#define NEKADJ_ADJOINT_STEPPERS_TANGENT_H

#include "sem/stepping/flow.h"

// Steady changes of the flow's data. The fields may be NULL.
typedef struct {
  const double *force;
  const double *boundary; // zero off the velocity boundaries
  double viscosity;
} Perturbation;

typedef struct {
  Pool pool;
  Flow *flow;
  Perturbation perturbation; // zero at first
  FlowState state;           // the change of the flow's
  double *load, *implicit, *divergence;
} Tangent;

// The flow outlives the tangent.
bool tangent_create(Flow *flow, Tangent **created, Error *error);

void tangent_destroy(Tangent **tangent);

// From a change of the initial field.
void tangent_start(Tangent *tangent, const double *change);

// Takes the flow's next step, and the change's.
bool tangent_step(Tangent *tangent, Error *error);

// Takes only the change's, of the given length, about the flow's present velocity, and with no
// perturbation of the data.
bool tangent_step_frozen(Tangent *tangent, double dt, Error *error);

#endif
