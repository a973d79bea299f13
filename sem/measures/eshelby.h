// An integral's derivative by the mesh's shape. A displacement moves the points, and its gradient
// changes the weights, the gradients of the fields and the normal: the derivative by that gradient
// is Eshelby's tensor. Only integral.c calls it, in the order of this file.
#ifndef NEKADJ_SEM_MEASURES_ESHELBY_H
#define NEKADJ_SEM_MEASURES_ESHELBY_H

#include "sem/measures/columns.h"
#include "sem/space/shape_load.h"

typedef struct {
  LaneField by_positions, by_normals;
  LaneField by_slopes; // of the positions, as shape_load_add_slopes takes them
} Eshelby;

// It lives in the pool. Check the pool after.
Eshelby eshelby_create(Pool *pool, const Mesh *mesh);

// Gives the function zeroed arrays for its derivatives by a strip's positions and normals; or,
// unless they are `wanted`, none.
void eshelby_clear_bars(const Eshelby *self, const Columns *columns, const QuadratureStrip *strip,
                        bool wanted);

// Takes those derivatives, and the weighted function's `values`. The columns have whole gradients.
void eshelby_take_strip(const Eshelby *self, const Columns *columns, const QuadratureStrip *strip,
                        const Lanes *values);

// After each strip, adds `factor` times the tile's derivative.
void eshelby_add_tile(const Eshelby *self, const QuadratureTile *tile, double factor,
                      const ShapeLoad *shape);

#endif
