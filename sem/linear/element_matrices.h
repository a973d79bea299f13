// The matrices of single elements for the linearized flow in two dimensions, from the kernels that
// time steps use. Some elements are taken apart, so that they share no nodes; one application of a
// kernel to a unit vector in each then gives a column of every matrix. factored_operator.c calls
// it. Nothing here is collective.
#ifndef NEKADJ_SEM_LINEAR_ELEMENT_MATRICES_H
#define NEKADJ_SEM_LINEAR_ELEMENT_MATRICES_H

#include "sem/stepping/flow.h"

// An element's unknowns are [component][element_size], in its own orientation, and then its
// pressures. No boundary constrains them.
static inline int element_unknowns(const Flow *flow) {
  return flow->operators->whole.components * flow->space->mesh->element_size +
         flow->space->element_pressures;
}

// For `count` elements from `first`, gives [J D'; D 0] by columns, [element][column][row], with the
// J of jacobian.h; and the diagonal of B, [element][element_size].
bool element_matrices(const Flow *flow, const FlowState *base, LocalIndex first, LocalIndex count,
                      double *matrices, double *masses, Error *error);

#endif
