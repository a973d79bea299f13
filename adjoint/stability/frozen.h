// The tangent and discrete adjoint steps about a velocity that stands still. Everything here is
// collective.
#ifndef NEKADJ_ADJOINT_STABILITY_FROZEN_H
#define NEKADJ_ADJOINT_STABILITY_FROZEN_H

#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/tangent.h"

typedef struct {
  Flow *flow; // its present velocity is the base flow, and its step is fixed
  Tangent *tangent;
  Adjoint *adjoint;
} Frozen;

// Tightens the flow's solves. Call frozen_free whatever it returns.
bool frozen_init(Frozen *frozen, Flow *flow, Error *error);

void frozen_free(Frozen *frozen);

// A seeded divergence-free field that has a share of every mode.
bool frozen_noise(const Frozen *frozen, double *field, Error *error);

// Takes the tangent's next steps.
bool frozen_advance(const Frozen *frozen, int64_t steps, Error *error);

// Takes the adjoint back by so many steps, to a state. Steps from LEVELS on are past the start-up.
bool frozen_reverse(const Frozen *frozen, int64_t steps, int64_t state, Error *error);

#endif
