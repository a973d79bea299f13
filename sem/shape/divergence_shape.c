// An entry that the metric drops as zero has a derivative too, so every slope is taken.
#include "sem/shape/divergence_shape.h"

#include <string.h>

#include "sem/operators/divergence.h"
#include "sem/space/nodal_slopes.h"

enum { TERMS = DIVERGENCE_TERMS };

struct DivergenceShape {
  const Space *space;
  const AxisBasis *unweighted;
  LaneField velocities[TERMS - 1];
  Lanes *pressures[TERMS], *rooms[TERMS], *divergence;
  Lanes *batch_sums; // [point][component][axis]
  double *sums;      // [element][point][component][axis]
  Lanes *by_slopes;  // of the positions: [axis][reference axis][point]
};

static int element_sums(const Space *space) {
  return space->mesh->dimension * space->mesh->dimension * space->element_pressures;
}

size_t divergence_shape_size(const Space *space) {
  return (size_t)space->mesh->element_count * element_sums(space);
}

DivergenceShape *divergence_shape_create(Pool *pool, const Space *space, double *sums) {
  const Mesh *mesh = space->mesh;
  const Rule lobatto = rule_lobatto(mesh->order + 1), gauss = rule_gauss(mesh->order - 1);
  const size_t room = sample_size(space->pressure_axis, mesh->dimension, 1, gauss.count);
  DivergenceShape *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  *self = (DivergenceShape){space,
                            axis_basis_create(pool, &lobatto, &gauss, false),
                            .divergence = pool_take(pool, space->element_pressures, sizeof(Lanes)),
                            .batch_sums = pool_take(pool, element_sums(space), sizeof(Lanes)),
                            .sums = sums,
                            .by_slopes = pool_take(pool, element_sums(space), sizeof(Lanes))};
  for (int term = 0; term < TERMS; term++) {
    if (term > 0) self->velocities[term - 1] = nodal_create(pool, mesh, mesh->dimension);
    self->pressures[term] = pool_take(pool, space->element_pressures, sizeof(Lanes));
    self->rooms[term] = pool_take(pool, room, sizeof(Lanes));
  }
  return self;
}

static Sample sample_of(const DivergenceShape *self, const AxisBasis *basis, int term,
                        Lanes *nodal) {
  Sample sample =
      sample_place(basis, self->space->mesh->dimension, 1, basis->points, self->rooms[term]);
  sample.nodal.values = nodal;
  sample.wanted = SAMPLE_SLOPES;
  sample.ahead = batch_read_ahead(self->space->batches);
  return sample;
}

// On a plane, sums[component][a] is the sum over the terms of pressure du/dr_a. The slopes have the
// quadrature's weights.
SPECIALIZED void take_products(int dimension, const DivergenceShape *self,
                               const Sample samples[TERMS], int component, int plane) {
  const int size = samples->basis->points * samples->basis->points;
  const Lanes *pressures[TERMS], *slopes[TERMS][3];
  UNROLLED for (int term = 0; term < TERMS; term++) {
    pressures[term] = self->pressures[term] + plane * size;
    UNROLLED for (int a = 0; a < dimension; a++) slopes[term][a] = samples[term].slopes[a];
  }
  Lanes *restrict sums = self->batch_sums + (plane * size * dimension + component) * dimension;
  for (int i = 0; i < size; i++, sums += dimension * dimension) {
    LaneVector sum = {0};
    UNROLLED for (int term = 0; term < TERMS; term++) {
      const Lanes pressure = lanes_load(pressures[term] + i);
      UNROLLED for (int a = 0; a < dimension; a++) sum.of[a] += pressure * slopes[term][a][i];
    }
    lane_vector_store(dimension, sum, sums, 1);
  }
}

VECTOR_KERNEL static void sum_component(const DivergenceShape *self, const Metric *metric,
                                        LaneField first_velocity, int component) {
  Sample samples[TERMS];
  for (int term = 0; term < TERMS; term++) {
    const LaneField velocity = term == 0 ? first_velocity : self->velocities[term - 1];
    samples[term] =
        sample_of(self, self->space->pressure_axis, term, lanes_at(velocity, component, 0));
    sample_planes(&samples[term], axis_evaluate);
  }
  for (int plane = 0; plane < sample_plane_count(samples); plane++) {
    for (int term = 0; term < TERMS; term++) {
      sample_rows(&samples[term], axis_evaluate, plane);
      sample_points(&samples[term], axis_evaluate, 0, samples->basis->points);
    }
    divergence_add_slopes(samples, metric, component, plane, self->divergence);
    if (samples->dimension == 3)
      take_products(3, self, samples, component, plane);
    else
      take_products(2, self, samples, component, plane);
  }
}

void divergence_shape_add_batch(const DivergenceShape *self, LocalIndex batch,
                                const DivergenceTerms *terms, double *divergence) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const int pressures = space->element_pressures;
  metric_expect(space->divergence, space->batches, batch);
  batch_expect_elements(space->batches, batch, element_sums(space), self->sums);
  if (divergence) batch_expect_elements(space->batches, batch, pressures, divergence);
  for (int term = 0; term < TERMS; term++) {
    batch_expect_elements(space->batches, batch, pressures, terms->pressures[term]);
    batch_read(mesh, batch, pressures, terms->pressures[term], self->pressures[term]);
    if (term == 0) continue;
    const double *velocity = terms->other_velocities[term - 1];
    batch_expect_nodes(space->batches, batch, mesh->dimension, velocity);
    batch_gather(space->batches, batch, velocity, self->velocities[term - 1]);
  }
  memset(self->divergence, 0, pressures * sizeof *self->divergence);
  for (int component = 0; component < mesh->dimension; component++)
    sum_component(self, &space->divergence[batch], terms->first_velocity, component);
  batch_add(mesh, batch, element_sums(space), 1, self->batch_sums, self->sums);
  if (divergence) batch_add(mesh, batch, pressures, 1, self->divergence, divergence);
}

SPECIALIZED LaneMatrix load_sums(int dimension, const Lanes *sums) {
  LaneMatrix matrix = {.shape = metric_full_shape(dimension)};
  UNROLLED for (int k = 0; k < dimension; k++) {
    UNROLLED for (int a = 0; a < dimension; a++) matrix.of[k][a] = sums[k * dimension + a];
  }
  return matrix;
}

// With the cofactors C and S = C sums, the derivative by F = dx/dr is (tr S - S) C over J,
// transposed.
SPECIALIZED void pull_back(MetricShape shape, const DivergenceShape *self, const Metric *metric) {
  const int m = self->space->pressure_axis->points, size = self->space->element_pressures;
  const int dimension = shape.dimension;
  Lanes inverse_jacobian = {0};
  for (int row = 0, at = 0; row < size / m; row++) {
    const Lanes *entries = metric_on_row(metric, row / m, row % m);
    for (int i = 0; i < m; i++, at++, entries += metric->strides[0]) {
      const LaneMatrix cofactors = lane_matrix_load(shape, false, entries);
      const LaneMatrix sums = load_sums(dimension, self->batch_sums + at * dimension * dimension);
      if (i == 0 || metric->strides[0]) inverse_jacobian = shape_inverse_jacobian(cofactors);
      LaneVector stress[3];
      Lanes trace = {0};
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k] = lane_matrix_times(sums, false, lane_matrix_column(cofactors, k));
        trace += stress[k].of[k];
      }
      const LaneMatrix scaled = lane_matrix_scale(cofactors, -inverse_jacobian);
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k].of[k] -= trace;
        lane_vector_store(dimension, lane_matrix_times(scaled, false, stress[k]),
                          self->by_slopes + k * dimension * size + at, size);
      }
    }
  }
}

VECTOR_KERNEL static void settle_batch(const DivergenceShape *self, LocalIndex batch,
                                       const ShapeLoad *shape) {
  const Space *space = self->space;
  const int dimension = space->mesh->dimension, m = space->pressure_axis->points;
  const LaneField by_positions = self->velocities[0];
  batch_read(space->mesh, batch, element_sums(space), self->sums, self->batch_sums);
  WITH_METRIC_SHAPE(&space->divergence[batch], pull_back, self, &space->divergence[batch]);
  for (int k = 0; k < dimension; k++) {
    Sample sample = sample_of(self, self->unweighted, 0, lanes_at(by_positions, k, 0));
    for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
      for (int a = 0; a < dimension; a++)
        sample.slopes[a] =
            self->by_slopes + (k * dimension + a) * space->element_pressures + plane * m * m;
      sample_points(&sample, axis_evaluate_transpose, 0, m);
      sample_rows(&sample, axis_evaluate_transpose, plane);
    }
    sample_planes(&sample, axis_evaluate_transpose);
  }
  shape_load_add_batch(shape, batch, 1, by_positions);
}

void divergence_shape_settle(const DivergenceShape *self, const ShapeLoad *shape) {
  for (LocalIndex batch = 0; batch < batch_count(self->space->mesh); batch++)
    settle_batch(self, batch, shape);
}
