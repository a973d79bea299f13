// The objective: the scalar that is differentiated, as a function of a run's states. It is an
// integrand's value at the end, or its integral over time. A gradient shows it each state, and an
// adjoint asks for its derivatives. Everything here is collective.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_OBJECTIVE_H
#define NEKADJ_ADJOINT_OBJECTIVES_OBJECTIVE_H

#include "adjoint/objectives/integrand.h"
#include "adjoint/objectives/objective_sums.h"

typedef struct {
  Pool pool;
  const Design *design;
  Integrand *integrand;
  bool has_slopes;    // a number changes the objective itself, besides the flow
  ObjectiveSums sums; // of a time integral
  StateParts parts;   // what the first sweep hands from state to state

  // After objective_finish.
  double value, divisor;
  double *slopes; // [control]: the derivatives by the numbers, with the flow held as it is
} Objective;

// Without `slopes`, only the value will be known. The design outlives the objective.
bool objective_create(const Design *design, bool slopes, Objective **created, Error *error);

void objective_destroy(Objective **objective);

// Take in the state at step 0; the one after each step; and the final one.
bool objective_start(Objective *objective, const FlowState *state, Error *error);
bool objective_see(Objective *objective, const FlowState *state, Error *error);
bool objective_finish(Objective *objective, const FlowState *state, Error *error);

// Not collective. The weight of a state in the value.
double objective_weight(const Objective *objective, const FlowState *state, bool final);

// Adds the integrand's derivatives at a state, as they count with that weight.
bool objective_add_derivatives(const Objective *objective, const FlowState *state, double weight,
                               double *load, double *pressure, Error *error);

// Not collective. Adds the derivative by the initial field that does not pass through a state.
void objective_add_direct(const Objective *objective, double *load);

#endif
