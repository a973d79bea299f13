#include "sem/operators/cfl.h"

#include <math.h>

#include "base/vector.h"

Metric *cfl_create_metric(Pool *pool, const Space *space) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, points = mesh->order + 1;
  double *inverse = pool_doubles(pool, mesh->dimension * size);
  for (int axis = 0, stride = 1; inverse && axis < mesh->dimension; axis++, stride *= points)
    for (int i = 0; i < size; i++) {
      const int node = i / stride % points;
      const int below = node - (node > 0), above = node + (node < mesh->order);
      inverse[axis * size + i] = (above - below) / (mesh->lobatto[above] - mesh->lobatto[below]);
    }
  return metric_create(pool, mesh, space->nodal, METRIC_INVERSE, inverse);
}

double cfl_rate(const Space *space, const Metric *metrics, const double *velocity) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size;
  double *nodal = space->scratch, *rates = nodal + 3 * size, largest = 0;
  vector_zero(size, rates + 2 * size);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_gather(mesh, element, mesh->dimension, velocity, nodal);
    for (int axis = 0; axis < mesh->dimension; axis++)
      metric_apply_row(&metrics[element], axis, 1, nodal, rates + axis * size);
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < size; i++) {
      const double rate = fabs(rates[i]) + fabs(rates[size + i]) + fabs(rates[2 * size + i]);
      largest = rate > largest ? rate : largest;
    }
  }
  return mesh_max(mesh, largest);
}
