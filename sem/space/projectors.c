#include "sem/space/projectors.h"

// Gram-Schmidt with pivoting, on the columns of the sum. Two directions at a small angle leave it a
// quarter of that angle's square as the share of its second eigenvalue.
Matrix projector_without(Matrix held) {
  const double negligible = SAME_DIRECTION * SAME_DIRECTION / 4 * matrix_trace(held);
  Matrix projector = matrix_identity();
  for (int found = 0; found < 3 && matrix_trace(held) > negligible; found++) {
    int pivot = 0;
    for (int i = 1; i < 3; i++)
      if (held.rows[i].x[i] > held.rows[pivot].x[pivot]) pivot = i;
    const Point direction = point_unit(matrix_apply(&projector, held.rows[pivot]));
    projector = matrix_add(projector, -1, matrix_outer(direction, direction));
    held = matrix_product(projector, matrix_product(held, projector));
  }
  return projector;
}

void projectors_add(Projectors *self, Pool *pool, Projector projector) {
  if (self->count == self->capacity) {
    Projector *items = pool_grow(pool, self->items, sizeof *items, &self->capacity, self->count);
    if (!items) return;
    self->items = items;
  }
  self->items[self->count++] = projector;
}

void projectors_apply(const Projectors *self, const Mesh *mesh, double *field) {
  for (int64_t i = 0; i < self->count; i++) {
    double *first = field + self->items[i].node;
    const Point vector = point_load(mesh->dimension, first, mesh->node_count);
    point_store(mesh->dimension, matrix_apply(&self->items[i].matrix, vector), first,
                mesh->node_count);
  }
}
