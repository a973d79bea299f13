// The means that a flow's equations conserve: that of an insulated scalar, of a sum of such scalars
// that react with each other, or of the velocity along an axis on which no boundary acts. Steady
// and periodic flows then come in families, and Newton's methods find the member that has the means
// of their start, as a run would. Everything here is collective, unless it says otherwise.
//
// The discrete equations conserve them only up to their error. A solve would blow that drift up, so
// it is taken out of every rate, as if by a uniform source.
#ifndef NEKADJ_ADJOINT_NEWTON_CONSERVED_H
#define NEKADJ_ADJOINT_NEWTON_CONSERVED_H

#include "sem/stepping/flow.h"

typedef struct {
  const Flow *flow;
  int components; // of all fields
  int count;
  double *weights; // [count][component]: of the components in each, orthonormal
  double *means;   // [count]: of the last field that was measured
  double *work;
} Conserved;

// Not collective. It has none at first, and lives in the pool. Check the pool after.
void conserved_init(Conserved *self, Pool *pool, const Flow *flow);

// Finds them near some values of all fields. The four arrays of all fields are scratch.
void conserved_find(Conserved *self, const double *values, double *const scratch[4]);

// Gives a field's conserved means to `means`.
void conserved_measure(const Conserved *self, const double *field);

// Not collective. field += factor times the uniform field that has these means: [count].
void conserved_add(const Conserved *self, double factor, const double *means, double *field);

// The size of the conserved means of a rate, and the transported field that has most of it.
typedef struct {
  double size;
  int64_t field;
} Drift;

// Takes the conserved means out of a field, and returns what they were.
Drift conserved_remove(const Conserved *self, double *field);

#endif
