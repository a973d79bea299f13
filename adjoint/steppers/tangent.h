// The tangent linear model: the step's linearization, which carries a small change forward. A
// tangent run and the stability analyses call it. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STEPPERS_TANGENT_H
#define NEKADJ_ADJOINT_STEPPERS_TANGENT_H

#include "sem/stepping/flow.h"

// Changes of the flow's data in the next step, for all fields. Each array may be NULL.
typedef struct {
  const double *source;
  const double *boundary;    // zero where no boundary values are given
  const double *diffusivity; // [field]; the flow's state must then keep its solves
  double flow_rate;
} Perturbation;

typedef struct {
  Pool pool;
  const Flow *flow;
  Perturbation perturbation; // zero at first
  FlowState state;           // the change of the flow's
  double *load, *implicit, *divergence;
  const Subcycling *subcycling; // or NULL
} Tangent;

// The flow outlives the tangent.
bool tangent_create(const Flow *flow, Tangent **created, Error *error);

void tangent_destroy(Tangent **tangent);

// Starts from a change of the initial values.
void tangent_start(Tangent *tangent, const double *change);

// Advances a state of the flow by one step, and the change with it.
bool tangent_step(Tangent *tangent, FlowState *base, Error *error);

// Advances only the change, about a state that stays as it is, and with no perturbation.
bool tangent_step_frozen(Tangent *tangent, const FlowState *base, Error *error);

#endif
