#include "sem/measures/eshelby.h"

#include <string.h>

#include "sem/element/basis.h"
#include "sem/measures/strip_gradient.h"
#include "sem/space/nodal_slopes.h"

Eshelby eshelby_create(Pool *pool, const Mesh *mesh) {
  const int dimension = mesh->dimension;
  return (Eshelby){nodal_create(pool, mesh, dimension), nodal_create_plane(pool, mesh, dimension),
                   nodal_create(pool, mesh, dimension * dimension)};
}

static double *cleared(const QuadratureStrip *strip, LaneField field, int axis) {
  return memset(lanes_at(field, axis, strip->plane), 0, strip->count * sizeof(Lanes));
}

void eshelby_clear_bars(const Eshelby *self, const Columns *columns, const QuadratureStrip *strip,
                        bool wanted) {
  const QuadratureTile *tile = strip->tile;
  for (int k = 0; k < self->by_positions.components; k++) {
    columns->by.columns[COLUMN_POSITION + k] =
        wanted && tile->positions[k] ? cleared(strip, self->by_positions, k) : NULL;
    columns->by.columns[COLUMN_NORMAL + k] =
        wanted && tile->normals[k] ? cleared(strip, self->by_normals, k) : NULL;
  }
}

// On a side, the weights follow the area alone, and the normal turns.
VECTOR_KERNEL static void add_surface(const Eshelby *self, const QuadratureStrip *strip,
                                      const Lanes *values, int dimension, int k, StripVector row) {
  Lanes *const *normals = strip->tile->normals;
  for (int i = 0, at = strip->first; i < strip->count; i++, at++) {
    Lanes along = -values[i];
    for (int l = 0; l < dimension; l++)
      along += lanes_at(self->by_normals, l, 0)[i] * normals[l][at];
    for (int l = 0; l < dimension; l++)
      row.of[l][i] +=
          normals[k][at] * (along * normals[l][at] - lanes_at(self->by_normals, l, 0)[i]);
  }
}

// The row of the tensor for a displacement along axis k.
VECTOR_KERNEL static void find_row(const Columns *columns, const QuadratureStrip *strip,
                                   const Lanes *values, int dimension, int k, StripVector row) {
  for (int l = 0; l < dimension; l++) {
    Lanes *restrict entry = row.of[l];
    for (int i = 0; i < strip->count; i++) entry[i] = k == l ? values[i] : (Lanes){0};
    for (int c = 0; c < columns->space->components; c++) {
      if (!columns->reads[column_of_slope(c, l)]) continue;
      const Lanes *slope = lanes_at(columns->at.slopes[k], c, strip->plane);
      const Lanes *bar = lanes_at(columns->by.slopes[l], c, strip->plane);
      for (int i = 0; i < strip->count; i++) entry[i] -= slope[i] * bar[i];
    }
  }
}

void eshelby_take_strip(const Eshelby *self, const Columns *columns, const QuadratureStrip *strip,
                        const Lanes *values) {
  const int dimension = self->by_positions.components;
  for (int k = 0; k < dimension; k++) {
    StripVector row = {0};
    for (int l = 0; l < dimension; l++)
      row.of[l] = lanes_at(self->by_slopes, l * dimension + k, strip->plane);
    find_row(columns, strip, values, dimension, k, row);
    if (strip->tile->side != WHOLE_ELEMENT) add_surface(self, strip, values, dimension, k, row);
    strip_gradient_transpose(columns->space, strip, ALL_AXES, &row, &row);
    if (strip->tile->positions[k])
      quadrature_put_back(strip, lanes_at(self->by_positions, k, strip->plane));
  }
}

// A position that the function does not read keeps the zeros that the pool gave it.
void eshelby_add_tile(const Eshelby *self, const QuadratureTile *tile, double factor,
                      const ShapeLoad *shape) {
  shape_load_add_slopes(shape, tile->batch, factor, self->by_slopes);
  if (tile->positions[0] || tile->positions[1] || tile->positions[2])
    shape_load_add_batch(shape, tile->batch, factor, self->by_positions);
}
