// The derivative of test' A trial by the mesh's shape, summed over many pairs of fields. The sums
// are derivatives by the stiffness's metric, and are brought to the positions once, at the end. The
// discrete adjoint calls it at each step. Nothing here communicates.
#ifndef NEKADJ_SEM_SHAPE_STIFFNESS_SHAPE_H
#define NEKADJ_SEM_SHAPE_STIFFNESS_SHAPE_H

#include "sem/space/shape_load.h"

typedef struct StiffnessShape StiffnessShape;

// Returns the size of the sums, which are [element][any].
size_t stiffness_shape_size(const Space *space);

// For fields of this space, which starts with a velocity. The caller has the sums, and zeroes them.
// It lives in the pool; check that after.
StiffnessShape *stiffness_shape_create(Pool *pool, const Space *space, double *sums);

// Adds a batch's part, with a factor for the velocity and one for each scalar. Returns the test
// field's velocity at the batch's nodes, which holds until the next call.
LaneField stiffness_shape_add_batch(const StiffnessShape *self, LocalIndex batch,
                                    const double *factors, const double *test, const double *trial);

// Adds all that has been summed to a shape load.
void stiffness_shape_settle(const StiffnessShape *self, const ShapeLoad *shape);

#endif
