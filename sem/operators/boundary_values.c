#include "sem/operators/boundary_values.h"

BoundaryValues boundary_values_create(Pool *pool, const Boundary *boundary) {
  const size_t size = boundary->space->field_size;
  return (BoundaryValues){boundary, NULL, pool_doubles(pool, size), pool_doubles(pool, size)};
}

bool boundary_values_sample(const BoundaryValues *self, double time, Error *error) {
  const Boundary *boundary = self->boundary;
  if (!boundary_sample(boundary, time, self->values, error)) return false;
  if (self->change) boundary_add_patches(boundary, 1, self->change, self->values);
  boundary_clear_lifted(boundary, self->lift);
  boundary_add_stiffness(boundary, 1, self->values, self->lift);
  return true;
}

void boundary_values_lift(const BoundaryValues *self, double diffusivity, double *load) {
  const Boundary *boundary = self->boundary;
  const Space *space = boundary->space;
  for (size_t start = 0; start < space->field_size; start += space->mesh->node_count)
    for (LocalIndex i = 0; i < boundary->lifted_node_count; i++) {
      const size_t at = start + boundary->lifted_nodes[i];
      load[at] -= diffusivity * self->lift[at];
    }
}

void boundary_values_impose(const BoundaryValues *self, double *field) {
  boundary_copy_patches(self->boundary, self->values, field);
}
