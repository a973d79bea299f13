// A base flow as its disturbances see it: their equations, and the base's values among their
// fields. With a spanwise wavenumber they have one more field than the base, and operators of their
// own. Every stability analysis starts from one. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_ADJOINT_STABILITY_BASE_FLOW_H
#define NEKADJ_ADJOINT_STABILITY_BASE_FLOW_H

#include "sem/linear/jacobian.h"

typedef struct {
  Pool pool;
  const Flow *own;     // the base's equations
  Flow flow;           // those of the disturbances
  Flow plain;          // the same with no subcycling, for jacobian.h
  Operators *spanwise; // or NULL
  double *values;      // of all the disturbances' fields
} BaseFlow;

// The flow outlives the base, which must not move. Call base_flow_free whatever this returns.
bool base_flow_init(BaseFlow *self, const Flow *flow, const double *values, double wavenumber,
                    Error *error);

void base_flow_free(BaseFlow *self);

// Not collective. The space of all the disturbances' fields.
static inline const Space *base_flow_space(const BaseFlow *self) {
  return &self->flow.operators->whole;
}

// Seeded values of all fields that the flow admits, and that have a share of every mode.
bool base_flow_noise(const BaseFlow *self, double *values, Error *error);

// The RMS of du/dt at the base. What a first step would change at once, to meet the boundary
// conditions and remove a divergence, counts as a change over that step.
bool base_flow_residual(const BaseFlow *self, double *residual, Error *error);

#endif
