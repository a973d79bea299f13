// Carries a sensitivity from the end of a run back to its start. Everything here is collective.
//
// Reversing the step that left state n reads the flow's velocity and clock of state n; and, for the
// discrete derivative by the viscosity, its potential. What a step needs of state n + 1 is taken a
// step early, while that state is at hand, so that no step has to be run again.
#ifndef NEKADJ_ADJOINT_STEPPERS_ADJOINT_H
#define NEKADJ_ADJOINT_STEPPERS_ADJOINT_H

#include "adjoint/controls/sensitivity.h"
#include "adjoint/objectives/objective.h"

typedef struct Adjoint Adjoint;

// What a method provides. Its own struct starts with an Adjoint.
typedef struct {
  size_t size;
  bool (*allocate)(Adjoint *adjoint, Error *error); // the caller checks the pool
  // With the flow in its final state, from the derivative by that state's velocity: a load.
  bool (*start)(Adjoint *adjoint, const double *by_final, Error *error);
  bool (*step)(Adjoint *adjoint, Error *error);
  // The L2 norm of the adjoint velocity, after a step.
  double (*norm)(const Adjoint *adjoint);
  // Once at state 0, gives the derivative by the initial field: a load.
  void (*finish)(const Adjoint *adjoint, double *by_initial);
} AdjointMethods;

struct Adjoint {
  Pool pool;
  const AdjointMethods *methods;
  Flow *flow;
  const Objective *running; // an objective that is a time integral, or NULL
  Sensitivity sensitivity;
  StateParts parts; // all that one reverse step hands to the next
};

extern const AdjointMethods DISCRETE_ADJOINT, CONTINUOUS_ADJOINT;

// Without an objective, it finds only the derivative by the initial field. Both outlive it.
bool adjoint_create(Flow *flow, AdjointMethod method, const Objective *objective, Adjoint **created,
                    Error *error);

// Clears the parts, and calls the method.
bool adjoint_start(Adjoint *adjoint, const double *by_final, Error *error);

void adjoint_destroy(Adjoint **adjoint);

// Whether a reverse step reads this part of the flow's state. Not collective.
bool adjoint_reads(const Flow *flow, const StatePart *part);

#endif
