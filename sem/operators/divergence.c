#include "sem/operators/divergence.h"

#include "base/vector.h"
#include "sem/element/basis.h"

void divergence_add(const Space *space, double factor, const double *field, double *pressure) {
  const int timer = profiler_enter(space->mesh->profiler, "divergence");
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, points = space->element_pressures;
  double *velocity = space->scratch, *gradient = velocity + 3 * size, *part = gradient + 3 * size;
  for (LocalIndex element = 0; element < mesh->element_count; element++, pressure += points) {
    const Metric *metric = &space->divergence[element];
    mesh_gather(mesh, element, mesh->dimension, field, velocity);
    for (int c = 0; c < mesh->dimension; c++) {
      basis_evaluate(space->to_pressure, metric_rows(metric, c), velocity + c * size, NULL,
                     gradient);
      metric_apply_column(metric, c, 1, gradient, part);
      vector_add(points, factor, part, pressure);
    }
  }
  profiler_leave(space->mesh->profiler, timer);
}

void divergence_transpose_add(const Space *space, double factor, const double *pressure,
                              double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "gradient");
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, points = space->element_pressures;
  double *velocity = space->scratch, *gradient = velocity + 3 * size;
  for (LocalIndex element = 0; element < mesh->element_count; element++, pressure += points) {
    const Metric *metric = &space->divergence[element];
    for (int c = 0; c < mesh->dimension; c++) {
      metric_spread_column(metric, c, factor, pressure, gradient);
      basis_evaluate_transpose(space->to_pressure, metric_rows(metric, c), NULL, gradient,
                               velocity + c * size);
    }
    mesh_scatter_add(mesh, element, mesh->dimension, velocity, load);
  }
  profiler_leave(space->mesh->profiler, timer);
}
