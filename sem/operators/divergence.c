#include "sem/operators/divergence.h"

#include <string.h>

DivergenceRoom divergence_room(const Space *space) {
  const LaneField velocity = batch_scratch(space->batches, space->mesh->dimension);
  return (DivergenceRoom){velocity, velocity.values + velocity.components * velocity.component};
}

// One component's slopes, on a plane of the pressure's points. It needs only those that its column
// of the metric has.
static Sample sample_of(const Space *space, const Metric *metric, DivergenceRoom room,
                        int component) {
  Sample sample =
      sample_place(space->pressure_axis, space->mesh->dimension, 1, space->pressure_axis->points,
                   room.pressure + space->element_pressures);
  sample.nodal.values = room.velocity.values + component * room.velocity.component;
  sample.wanted = metric->rows[component];
  sample.ahead = batch_read_ahead(space->batches);
  return sample;
}

// On a plane: pressure += column . slopes, or its transpose, slopes = column pressure.
SPECIALIZED void couple(const Sample *sample, const Metric *metric, int component, int plane,
                        bool transposed, Lanes *pressures) {
  const int m = sample->basis->points, stride = metric->strides[0];
  for (int axis = 0; axis < 3; axis++) {
    if (!(metric->rows[component] >> axis & 1)) continue;
    const int place = metric_place(sample->dimension, false, axis, component);
    Lanes *slope = sample->slopes[axis], *pressure = pressures + plane * m * m;
    for (int j = 0; j < m; j++) {
      const Lanes *factor = metric_on_row(metric, plane, j) + place;
      for (int i = 0; i < m; i++, factor += stride, slope++, pressure++)
        if (transposed)
          *slope = *factor * *pressure;
        else
          *pressure += *factor * *slope;
    }
  }
}

VECTOR_KERNEL void divergence_add_slopes(const Sample *sample, const Metric *metric, int component,
                                         int plane, Lanes *divergence) {
  couple(sample, metric, component, plane, false, divergence);
}

VECTOR_KERNEL void divergence_in_room(const Space *space, LocalIndex batch) {
  const Metric *metric = &space->divergence[batch];
  const DivergenceRoom room = divergence_room(space);
  metric_expect(space->divergence, space->batches, batch);
  memset(room.pressure, 0, space->element_pressures * sizeof *room.pressure);
  for (int c = 0; c < room.velocity.components; c++) {
    const Sample sample = sample_of(space, metric, room, c);
    sample_planes(&sample, axis_evaluate);
    for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
      sample_rows(&sample, axis_evaluate, plane);
      sample_points(&sample, axis_evaluate, 0, sample.basis->points);
      couple(&sample, metric, c, plane, false, room.pressure);
    }
  }
}

VECTOR_KERNEL void divergence_transpose_in_room(const Space *space, LocalIndex batch) {
  const Metric *metric = &space->divergence[batch];
  const DivergenceRoom room = divergence_room(space);
  metric_expect(space->divergence, space->batches, batch);
  for (int c = 0; c < room.velocity.components; c++) {
    const Sample sample = sample_of(space, metric, room, c);
    for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
      couple(&sample, metric, c, plane, true, room.pressure);
      sample_points(&sample, axis_evaluate_transpose, 0, sample.basis->points);
      sample_rows(&sample, axis_evaluate_transpose, plane);
    }
    sample_planes(&sample, axis_evaluate_transpose);
  }
}

static void expect(const Space *space, LocalIndex batch, const double *velocity,
                   const double *pressure) {
  batch_expect_nodes(space->batches, batch, space->mesh->dimension, velocity);
  batch_expect_elements(space->batches, batch, space->element_pressures, pressure);
}

void divergence_add_batch(const Space *space, LocalIndex batch, double factor, const double *field,
                          double *pressure) {
  const DivergenceRoom room = divergence_room(space);
  expect(space, batch, field, pressure);
  batch_gather(space->batches, batch, field, room.velocity);
  divergence_in_room(space, batch);
  batch_add(space->mesh, batch, space->element_pressures, factor, room.pressure, pressure);
}

void divergence_add(const Space *space, double factor, const double *field, double *pressure) {
  const int timer = profiler_enter(space->mesh->profiler, "divergence");
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++)
    divergence_add_batch(space, batch, factor, field, pressure);
  profiler_leave(space->mesh->profiler, timer);
}

static void take_gradient(const Space *space, bool adds, double factor, const double *pressure,
                          double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "gradient");
  const DivergenceRoom room = divergence_room(space);
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    if (!adds) batch_clear_new_nodes(space->batches, batch, space->mesh->dimension, load);
    expect(space, batch, load, pressure);
    batch_read(space->mesh, batch, space->element_pressures, pressure, room.pressure);
    divergence_transpose_in_room(space, batch);
    batch_scatter_add(space->batches, batch, factor, room.velocity, load);
  }
  profiler_leave(space->mesh->profiler, timer);
}

void divergence_transpose(const Space *space, const double *pressure, double *load) {
  take_gradient(space, false, 1, pressure, load);
}

void divergence_transpose_add(const Space *space, double factor, const double *pressure,
                              double *load) {
  take_gradient(space, true, factor, pressure, load);
}
