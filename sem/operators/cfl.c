#include "sem/operators/cfl.h"

#include <math.h>

#include "sem/space/metric.h"

Metric *cfl_create_metric(Pool *pool, const Space *space) {
  return metric_create(pool, space->mesh, space->nodal, METRIC_INVERSE);
}

// `densities` are the nodes in a unit of the reference length, at each node of an axis.
SPECIALIZED double batch_rate(MetricShape shape, int n, const double *densities,
                              const Metric *metric, LaneField nodal) {
  double largest[LANES] = {0};
  for (int k = 0; k < (shape.dimension == 3 ? n : 1); k++)
    for (int j = 0; j < n; j++) {
      const Lanes *entries = metric_on_row(metric, k, j);
      const Lanes *velocity = nodal.values + k * nodal.plane + j * nodal.row;
      for (int i = 0; i < n; i++, entries += metric->strides[0]) {
        const LaneVector rates =
            lane_matrix_times(lane_matrix_load(shape, false, entries), false,
                              lane_vector_load(shape.dimension, velocity + i, nodal.component));
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
          const double rate = densities[i] * fabs(rates.of[0][lane]) +
                              densities[j] * fabs(rates.of[1][lane]) +
                              densities[k] * fabs(rates.of[2][lane]);
          largest[lane] = rate > largest[lane] ? rate : largest[lane];
        }
      }
    }
  for (int lane = 1; lane < LANES; lane++) largest[0] = fmax(largest[0], largest[lane]);
  return largest[0];
}

VECTOR_KERNEL double cfl_rate(const Space *space, const Metric *metrics, const double *velocity) {
  const Mesh *mesh = space->mesh;
  const int n = mesh->order + 1;
  double densities[MAX_POINTS] = {0}, largest = 0;
  for (int node = 0; node < n; node++) {
    const int below = node - (node > 0), above = node + (node < mesh->order);
    densities[node] = (above - below) / (mesh->lobatto[above] - mesh->lobatto[below]);
  }
  const LaneField nodal = batch_scratch(space->batches, mesh->dimension);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    batch_gather(space->batches, batch, velocity, nodal);
    const Metric *metric = &metrics[batch];
    largest = fmax(largest, WITH_METRIC_SHAPE(metric, batch_rate, n, densities, metric, nodal));
  }
  return mesh_max(mesh, largest);
}
