#include "sem/cfl.h"

#include <math.h>

#include "base/parallel.h"

double *cfl_inverse_spacing(Pool *pool, const Mesh *mesh) {
  const int size = mesh->element_size, points = mesh->order + 1;
  double *inverse = pool_doubles(pool, mesh->dimension * size);
  for (int axis = 0, stride = 1; inverse && axis < mesh->dimension; axis++, stride *= points)
    for (int i = 0; i < size; i++) {
      const int node = i / stride % points;
      const int below = node - (node > 0), above = node + (node < mesh->order);
      inverse[axis * size + i] = (above - below) / (mesh->lobatto[above] - mesh->lobatto[below]);
    }
  return inverse;
}

double cfl_rate(const Space *space, const double *inverse_spacing, const double *velocity) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size;
  double *restrict rates = space->scratch, *restrict nodal = space->scratch + size, largest = 0;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const ElementMap map = space_element_map(space, element);
    mesh_gather(mesh, element, mesh->dimension, velocity, nodal);
    for (int i = 0; i < size; i++) rates[i] = 0;
    for (int axis = 0; axis < mesh->dimension; axis++)
      for (int i = 0; i < size; i++)
        rates[i] +=
            map.scale[axis] * inverse_spacing[axis * size + i] * fabs(nodal[axis * size + i]);
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < size; i++) largest = rates[i] > largest ? rates[i] : largest;
  }
  return parallel_max(mesh->comm, largest);
}
