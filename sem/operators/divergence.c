#include "sem/operators/divergence.h"

#include <string.h>

#include "sem/element/sample.h"
#include "sem/space/metric.h"

// A batch's velocity and pressure, and one component's slopes on a plane of the pressure's points.
typedef struct {
  LaneField velocity;
  Lanes *pressure;
  Sample sample;
} Room;

static Room room_of(const Space *space) {
  const int dimension = space->mesh->dimension;
  const LaneField velocity = batch_scratch(space->batches, dimension);
  Lanes *pressure = velocity.values + dimension * velocity.component;
  Sample sample = sample_place(space->pressure_axis, dimension, 1, space->pressure_axis->points,
                               pressure + space->element_pressures);
  sample.ahead = batch_read_ahead(space->batches);
  return (Room){velocity, pressure, sample};
}

static void expect(const Space *space, LocalIndex batch, const double *velocity,
                   const double *pressure) {
  metric_expect(space->divergence, space->batches, batch);
  batch_expect_nodes(space->batches, batch, space->mesh->dimension, velocity);
  batch_expect_elements(space->batches, batch, space->element_pressures, pressure);
}

// A component needs only the slopes that its column of the metric has.
static void choose_component(Room *room, const Metric *metric, int component) {
  room->sample.nodal.values = room->velocity.values + component * room->velocity.component;
  room->sample.wanted = metric->rows[component];
}

// On a plane: pressure += column . slopes, or its transpose, slopes = column pressure.
SPECIALIZED void couple(const Room *room, const Metric *metric, int component, int plane,
                        bool transposed) {
  const int m = room->sample.basis->points;
  for (int axis = 0; axis < 3; axis++) {
    if (!(metric->rows[component] >> axis & 1)) continue;
    const int place = metric_place(metric->shape.dimension, false, axis, component);
    Lanes *slope = room->sample.slopes[axis], *pressure = room->pressure + plane * m * m;
    for (int j = 0; j < m; j++) {
      const Lanes *factor = metric_on_row(metric, plane, j) + place;
      for (int i = 0; i < m; i++, factor += metric->strides[0], slope++, pressure++)
        if (transposed)
          *slope = *factor * *pressure;
        else
          *pressure += *factor * *slope;
    }
  }
}

VECTOR_KERNEL void divergence_add_batch(const Space *space, LocalIndex batch, double factor,
                                        const double *field, double *pressure) {
  const Mesh *mesh = space->mesh;
  const Metric *metric = &space->divergence[batch];
  Room room = room_of(space);
  const Sample *sample = &room.sample;
  expect(space, batch, field, pressure);
  batch_gather(space->batches, batch, field, room.velocity);
  memset(room.pressure, 0, space->element_pressures * sizeof *room.pressure);
  for (int c = 0; c < mesh->dimension; c++) {
    choose_component(&room, metric, c);
    sample_planes(sample, axis_evaluate);
    for (int plane = 0; plane < sample_plane_count(sample); plane++) {
      sample_rows(sample, axis_evaluate, plane);
      sample_points(sample, axis_evaluate, 0, sample->basis->points);
      couple(&room, metric, c, plane, false);
    }
  }
  batch_add(mesh, batch, space->element_pressures, factor, room.pressure, pressure);
}

void divergence_add(const Space *space, double factor, const double *field, double *pressure) {
  const int timer = profiler_enter(space->mesh->profiler, "divergence");
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++)
    divergence_add_batch(space, batch, factor, field, pressure);
  profiler_leave(space->mesh->profiler, timer);
}

VECTOR_KERNEL static void add_gradient(const Space *space, LocalIndex batch, double factor,
                                       const double *pressure, double *load) {
  const Mesh *mesh = space->mesh;
  const Metric *metric = &space->divergence[batch];
  Room room = room_of(space);
  const Sample *sample = &room.sample;
  expect(space, batch, load, pressure);
  batch_read(mesh, batch, space->element_pressures, pressure, room.pressure);
  for (int c = 0; c < mesh->dimension; c++) {
    choose_component(&room, metric, c);
    for (int plane = 0; plane < sample_plane_count(sample); plane++) {
      couple(&room, metric, c, plane, true);
      sample_points(sample, axis_evaluate_transpose, 0, sample->basis->points);
      sample_rows(sample, axis_evaluate_transpose, plane);
    }
    sample_planes(sample, axis_evaluate_transpose);
  }
  batch_scatter_add(space->batches, batch, factor, room.velocity, load);
}

static void take_gradient(const Space *space, bool adds, double factor, const double *pressure,
                          double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "gradient");
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    if (!adds) batch_clear_new_nodes(space->batches, batch, space->mesh->dimension, load);
    add_gradient(space, batch, factor, pressure, load);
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
