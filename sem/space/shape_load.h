// The derivative of a number by the positions of a mesh's nodes, while it is being summed. Each
// operator in which geometry enters adds its term, by whichever quantity it has at hand, and
// shape_load_settle brings them all to the positions. An adjoint has one if a control moves the
// mesh. Nothing here communicates, unless it says so.
#ifndef NEKADJ_SEM_SPACE_SHAPE_LOAD_H
#define NEKADJ_SEM_SPACE_SHAPE_LOAD_H

#include <math.h>

#include "sem/mesh/deformation.h"
#include "sem/space/metric.h"
#include "sem/space/space.h"

// Its arrays are slices of one, in this order, and are this rank's parts of
// the derivatives. Those by a mass are by its logarithm: they are the terms that are proportional
// to it.
typedef struct {
  const Space *space;
  size_t size;
  double *all;
  double *convected;    // [element][any]: convection's own, until convection_settle_shape
  Positions by;         // `nodes` is a load
  double *masses;       // [node]: by the diagonal of B
  double *point_masses; // [element][element_size]: by an element's own
  double *areas;        // [face][side_size]: by a boundary face's quadrature weights
  double *periods;      // [axis]: by the mesh's period
  Lanes *room;          // scratch: a batch's positions
} ShapeLoad;

// It lives in the pool, and starts at zero. `convected` is that array's size. Check the pool after.
ShapeLoad *shape_load_create(Pool *pool, const Space *space, size_t convected);

// Adds `factor` times each node's product of a load and a field, of so many components, to
// `masses`.
void shape_load_add_masses(const ShapeLoad *self, int components, double factor, const double *load,
                           const double *field);

// Adds `factor` times the derivatives by the positions of a batch's elements.
void shape_load_add_batch(const ShapeLoad *self, LocalIndex batch, double factor, LaneField nodal);

// The same, from those by the positions' slopes at the nodes, whose components are
// [reference axis][axis].
void shape_load_add_slopes(const ShapeLoad *self, LocalIndex batch, double factor,
                           LaneField by_slopes);

// Leaves all that has been added, but for `convected`, in `by`. Collective.
void shape_load_settle(const ShapeLoad *self);

// After that, gives the derivative by a displacement, which is a field: a load.
void shape_load_by_displacement(const ShapeLoad *self, double *load);

// The rest is for kernels. With F = dx/dr, a term's derivative by F is a matrix [k][b] at a point.

// Returns 1 / det F, from the cofactors J dr/dx.
SPECIALIZED Lanes shape_inverse_jacobian(LaneMatrix cofactors) {
  Lanes inverse = lane_matrix_determinant(cofactors);
  for (int lane = 0; lane < LANES; lane++)
    inverse[lane] = 1 / (cofactors.shape.dimension == 3 ? sqrt(inverse[lane]) : inverse[lane]);
  return inverse;
}

#endif
