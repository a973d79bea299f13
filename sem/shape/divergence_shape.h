// The derivative of pressure' D velocity by the mesh's shape, summed over many pairs of fields. The
// sums are derivatives by the divergence's metric, and are brought to the positions once, at the
// end. The discrete adjoint calls it at each step. Nothing here communicates.
#ifndef NEKADJ_SEM_SHAPE_DIVERGENCE_SHAPE_H
#define NEKADJ_SEM_SHAPE_DIVERGENCE_SHAPE_H

#include "sem/space/shape_load.h"

typedef struct DivergenceShape DivergenceShape;

// Returns the size of the sums, which are [element][any].
size_t divergence_shape_size(const Space *space);

// The caller has the sums, and zeroes them. It lives in the pool; check that after.
DivergenceShape *divergence_shape_create(Pool *pool, const Space *space, double *sums);

enum { DIVERGENCE_TERMS = 3 };

// The sum of pressure' D velocity over the terms. The first velocity is at a batch's nodes already,
// as nodal_create lays them out.
typedef struct {
  const double *pressures[DIVERGENCE_TERMS];
  LaneField first_velocity;
  const double *other_velocities[DIVERGENCE_TERMS - 1];
} DivergenceTerms;

// Adds a batch's part. That takes every slope of the first velocity, so D times it costs next to
// nothing, and is added to `divergence` unless that is NULL.
void divergence_shape_add_batch(const DivergenceShape *self, LocalIndex batch,
                                const DivergenceTerms *terms, double *divergence);

// Adds all that has been summed to a shape load.
void divergence_shape_settle(const DivergenceShape *self, const ShapeLoad *shape);

#endif
