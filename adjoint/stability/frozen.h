// The flow linearized about a base state that stands still: its tangent and discrete adjoint steps,
// which `growth` and `eigen` build their operators from. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STABILITY_FROZEN_H
#define NEKADJ_ADJOINT_STABILITY_FROZEN_H

#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/tangent.h"

typedef struct {
  Flow flow;      // with tight solves, since a Krylov method needs an operator that is linear
  FlowState base; // a view of the given one, whose older levels are its present one
  Tangent *tangent;
  Adjoint *adjoint;
} Frozen;

// The flow's step is fixed. The base outlives the frozen flow, which must not move. Call
// frozen_free whatever it returns.
bool frozen_init(Frozen *frozen, const Flow *flow, const FlowState *base, Error *error);

void frozen_free(Frozen *frozen);

// Projects a velocity onto the disturbances that the flow admits: those without divergence and, at
// a fixed flow rate, without a mean along its axis.
bool frozen_project(const Frozen *frozen, double *values, Error *error);

// Seeded values of all fields, with such a velocity, that have a share of every mode.
bool frozen_noise(const Frozen *frozen, double *values, Error *error);

// Takes the tangent's next steps.
bool frozen_advance(const Frozen *frozen, int64_t steps, Error *error);

// Takes the adjoint back by so many steps, to a state. Steps from LEVELS on are past the start-up.
bool frozen_reverse(const Frozen *frozen, int64_t steps, int64_t state, Error *error);

#endif
