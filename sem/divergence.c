#include "sem/divergence.h"

#include "sem/basis.h"

void divergence_add(const Space *space, double factor, const double *field, double *pressure) {
  const Mesh *mesh = space->mesh;
  const Basis *basis = space->to_pressure;
  double *restrict slope = space->scratch, *velocity = space->scratch + mesh->element_size;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const ElementMap map = space_element_map(space, element);
    double *restrict out = pressure + (size_t)element * basis->point_count;
    mesh_gather(mesh, element, mesh->dimension, field, velocity);
    for (int axis = 0; axis < mesh->dimension; axis++) {
      const double scale = factor * map.jacobian * map.scale[axis];
      basis_apply(basis, axis, velocity + axis * mesh->element_size, slope);
      for (int q = 0; q < basis->point_count; q++) out[q] += scale * basis->weights[q] * slope[q];
    }
  }
}

void divergence_transpose_add(const Space *space, double factor, const double *pressure,
                              double *load) {
  const Mesh *mesh = space->mesh;
  const Basis *basis = space->to_pressure;
  double *restrict slope = space->scratch, *velocity = space->scratch + mesh->element_size;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const ElementMap map = space_element_map(space, element);
    const double *restrict in = pressure + (size_t)element * basis->point_count;
    for (int axis = 0; axis < mesh->dimension; axis++) {
      const double scale = factor * map.jacobian * map.scale[axis];
      for (int q = 0; q < basis->point_count; q++) slope[q] = scale * basis->weights[q] * in[q];
      basis_apply_transpose(basis, axis, slope, velocity + axis * mesh->element_size);
    }
    mesh_scatter_add(mesh, element, mesh->dimension, velocity, load);
  }
}
