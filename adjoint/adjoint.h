// Carries a sensitivity from the end of a run back to its start. Everything here is collective.
//
// Reversing the step that left state n reads the flow's velocity and clock of state n, and no more.
#ifndef NEKADJ_ADJOINT_ADJOINT_H
#define NEKADJ_ADJOINT_ADJOINT_H

#include "adjoint/goal.h"
#include "sem/flow.h"

typedef struct Adjoint Adjoint;

// What a method provides. Its own struct starts with an Adjoint.
typedef struct {
  size_t size;
  void (*allocate)(Adjoint *adjoint);
  // With the flow in its final state. `by_final` is an L2 gradient.
  void (*start)(Adjoint *adjoint, const double *by_final);
  bool (*step)(Adjoint *adjoint, Error *error);
  // The L2 norm of the adjoint velocity, after a step.
  double (*norm)(const Adjoint *adjoint);
  // Once at state 0, adds the L2 gradient by the initial field.
  void (*add_gradient)(Adjoint *adjoint, double *gradient);
} AdjointMethods;

struct Adjoint {
  Pool pool;
  const AdjointMethods *methods;
  Flow *flow;
  StateParts parts; // all that one reverse step hands to the next; zero before `start`
};

extern const AdjointMethods DISCRETE_ADJOINT, CONTINUOUS_ADJOINT;

bool adjoint_create(Flow *flow, AdjointMethod method, Adjoint **created, Error *error);

void adjoint_destroy(Adjoint **adjoint);

// Whether a reverse step reads this part of the flow's state. Not collective.
bool adjoint_reads(const Flow *flow, const StatePart *part);

#endif
