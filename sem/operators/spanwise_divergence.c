#include "sem/operators/spanwise_divergence.h"

#include <string.h>

#include "sem/element/sample.h"
#include "sem/space/metric.h"

static Sample sample_of(const Space *space, Lanes *nodal) {
  Sample sample = sample_place(space->pressure_axis, 2, 1, space->pressure_axis->points,
                               divergence_room(space).pressure + space->element_pressures);
  sample.nodal.values = nodal;
  sample.wanted = SAMPLE_VALUES;
  sample.ahead = batch_read_ahead(space->batches);
  return sample;
}

// pressure += factor jacobian values, or its transpose. In 2D the Jacobian is also the determinant
// of its cofactors.
SPECIALIZED void couple(MetricShape shape, const Metric *metric, const Sample *sample,
                        double factor, bool transposed, Lanes *pressure) {
  const int m = sample->basis->points;
  Lanes *value = sample->values;
  for (int j = 0; j < m; j++) {
    const Lanes *entries = metric_on_row(metric, 0, j);
    for (int i = 0; i < m; i++, entries += metric->strides[0], value++, pressure++) {
      const Lanes weight =
          factor * lane_matrix_determinant(lane_matrix_load(shape, false, entries));
      if (transposed)
        *value = weight * *pressure;
      else
        *pressure += weight * *value;
    }
  }
}

VECTOR_KERNEL void spanwise_divergence_in_room(const Space *space, LocalIndex batch, double factor,
                                               Lanes *nodal) {
  const Metric *metric = &space->divergence[batch];
  const Sample sample = sample_of(space, nodal);
  sample_rows(&sample, axis_evaluate, 0);
  sample_points(&sample, axis_evaluate, 0, sample.basis->points);
  WITH_METRIC_SHAPE(metric, couple, metric, &sample, factor, false,
                    divergence_room(space).pressure);
}

VECTOR_KERNEL void spanwise_divergence_transpose_in_room(const Space *space, LocalIndex batch,
                                                         double factor, Lanes *nodal) {
  const Metric *metric = &space->divergence[batch];
  const Sample sample = sample_of(space, nodal);
  WITH_METRIC_SHAPE(metric, couple, metric, &sample, factor, true, divergence_room(space).pressure);
  sample_points(&sample, axis_evaluate_transpose, 0, sample.basis->points);
  sample_rows(&sample, axis_evaluate_transpose, 0);
}

void spanwise_divergence_add(const Space *space, double factor, const double *field,
                             double *pressure) {
  const int timer = profiler_enter(space->mesh->profiler, "divergence");
  const LaneField nodal = batch_scratch(space->batches, 1);
  Lanes *sum = divergence_room(space).pressure;
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    batch_gather(space->batches, batch, field, nodal);
    memset(sum, 0, space->element_pressures * sizeof *sum);
    spanwise_divergence_in_room(space, batch, 1, nodal.values);
    batch_add(space->mesh, batch, space->element_pressures, factor, sum, pressure);
  }
  profiler_leave(space->mesh->profiler, timer);
}

void spanwise_divergence_transpose_add(const Space *space, double factor, const double *pressure,
                                       double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "gradient");
  const LaneField nodal = batch_scratch(space->batches, 1);
  Lanes *given = divergence_room(space).pressure;
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    batch_read(space->mesh, batch, space->element_pressures, pressure, given);
    spanwise_divergence_transpose_in_room(space, batch, 1, nodal.values);
    batch_scatter_add(space->batches, batch, factor, nodal, load);
  }
  profiler_leave(space->mesh->profiler, timer);
}
