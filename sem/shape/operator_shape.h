// The derivatives of the stiffness and the divergence by the mesh's shape, between given fields.
// The discrete adjoint calls them at each step. Nothing here communicates.
#ifndef NEKADJ_SEM_SHAPE_OPERATOR_SHAPE_H
#define NEKADJ_SEM_SHAPE_OPERATOR_SHAPE_H

#include "sem/space/shape_load.h"

typedef struct OperatorShape OperatorShape;

// Gives the sizes of the two arrays, [element][any], that hold the derivatives while they are being
// summed. They lie end to end.
void operator_shape_sizes(const Space *space, size_t sizes[2]);

// For fields of this space, which starts with a velocity. The caller has those sums, and zeroes
// them. It lives in the pool; check that after.
OperatorShape *operator_shape_create(Pool *pool, const Space *space, double *sums);

// One term: factor pressure' D velocity.
typedef struct {
  double factor;
  const double *pressure, *velocity;
} DivergenceTerm;

enum { DIVERGENCE_TERMS = 3 };

// The sum over the fields f of factors[f] test' A trial, and of the divergences. It is quickest
// with `test` as the first of their velocities.
typedef struct {
  const double *factors, *test, *trial;
  DivergenceTerm divergences[DIVERGENCE_TERMS];
} ShapeTerms;

// Adds the derivative of a batch's part of that sum.
void operator_shape_add_batch(const OperatorShape *self, LocalIndex batch, const ShapeTerms *terms);

// Adds all that has been summed to a shape load.
void operator_shape_settle(const OperatorShape *self, const ShapeLoad *shape);

#endif
