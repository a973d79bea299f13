// A rough inverse of s B - J by time steps, which preconditions GMRES where no matrix is factored.
// It steps B dx/dt = (J - s B) x + B y from rest, so the modes that decay within its steps are
// solved for, and only the slow and the unstable ones are left to GMRES. Everything here is
// collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_NEWTON_MARCH_H
#define NEKADJ_ADJOINT_NEWTON_MARCH_H

#include "base/watch.h"
#include "sem/linear/complex_field.h"
#include "sem/stepping/flow.h"

typedef struct {
  Flow flow; // with steps of its own
  double longest_step;
  int most_steps, steps;
  const FlowState *base;
  double complex shift;
  FlowState states[2]; // of the real part and the imaginary one
  ComplexField values, force;
  double *load;
} March;

// Not collective. The flow is not subcycled. The march lives in the pool, and must not move. Check
// the pool after.
void march_init(March *self, Pool *pool, const Flow *flow, int steps, bool is_complex);

// Chooses a stable step for a base, which must last as long as it is used.
void march_prepare(March *self, const FlowState *base, double complex shift);

// Leaves x in self->values. The rate y is admitted by the flow; with `transposed`, J' stands for J.
bool march_run(March *self, bool transposed, ComplexField rate, const Watch *watch, Error *error);

#endif
