#include "sem/operators/stiffness.h"

#include "base/vector.h"
#include "sem/element/basis.h"

static void add_element(const Space *space, LocalIndex element, double factor, const double *weight,
                        const double *field, double *load) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size;
  double *values = space->scratch, *gradient = values + 3 * size, *flux = gradient + 3 * size;
  double *weights = flux + 3 * size;
  if (weight) mesh_gather(mesh, element, 1, weight, weights);
  mesh_gather(mesh, element, space->components, field, values);
  for (int c = 0; c < space->components; c++) {
    basis_evaluate(space->nodal, ALL_AXES, values + c * size, NULL, gradient);
    for (int axis = 0; axis < mesh->dimension; axis++)
      metric_apply_row(&space->stiffness[element], axis, factor, gradient, flux + axis * size);
    for (int i = 0; weight && i < mesh->dimension * size; i++) flux[i] *= weights[i % size];
    basis_evaluate_transpose(space->nodal, ALL_AXES, NULL, flux, values + c * size);
  }
  mesh_scatter_add(mesh, element, space->components, values, load);
}

void stiffness_add_element(const Space *space, LocalIndex element, double factor,
                           const double *field, double *load) {
  add_element(space, element, factor, NULL, field, load);
}

void stiffness_add_weighted(const Space *space, double factor, const double *weight,
                            const double *field, double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "stiffness");
  for (LocalIndex element = 0; element < space->mesh->element_count; element++)
    add_element(space, element, factor, weight, field, load);
  profiler_leave(space->mesh->profiler, timer);
}

void stiffness_add(const Space *space, double factor, const double *field, double *load) {
  stiffness_add_weighted(space, factor, NULL, field, load);
}

void stiffness_add_density(const Space *space, double factor, const double *field,
                           double *density) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size;
  double *values = space->scratch, *gradient = values + 3 * size, *flux = gradient + 3 * size;
  double *sums = flux + size;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_gather(mesh, element, space->components, field, values);
    vector_zero(size, sums);
    for (int c = 0; c < space->components; c++) {
      basis_evaluate(space->nodal, ALL_AXES, values + c * size, NULL, gradient);
      for (int axis = 0; axis < mesh->dimension; axis++) {
        metric_apply_row(&space->stiffness[element], axis, factor, gradient, flux);
        for (int i = 0; i < size; i++) sums[i] += flux[i] * gradient[axis * size + i];
      }
    }
    mesh_scatter_add(mesh, element, 1, sums, density);
  }
}

void stiffness_add_diagonal(const Space *space, double *diagonal) {
  const Mesh *mesh = space->mesh;
  const int points = mesh->order + 1;
  double slopes[MAX_POINTS][MAX_POINTS], *sums = space->scratch;
  for (int j = 0; j < points; j++)
    for (int q = 0; q < points; q++)
      slopes[j][q] = lagrange_slope(points, mesh->lobatto, j, mesh->lobatto[q]);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    vector_zero(mesh->element_size, sums);
    for (int axis = 0, stride = 1; axis < mesh->dimension; axis++, stride *= points) {
      const Factor entry = space->stiffness[element].entries[axis][axis];
      for (int i = 0; i < mesh->element_size; i++)
        for (int q = 0, j = i / stride % points; q < points; q++)
          sums[i] += entry.scale * entry.values[i + (q - j) * stride] * slopes[j][q] * slopes[j][q];
    }
    mesh_scatter_add(mesh, element, 1, sums, diagonal);
  }
}
