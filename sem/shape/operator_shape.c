// The derivatives by each operator's metric are summed over all steps. At the end they are turned
// into those by the slopes of the positions, F = dx/dr. An entry that the metric drops as zero has
// one too.
#include "sem/shape/operator_shape.h"

#include "sem/element/basis.h"
#include "sem/element/sample.h"
#include "sem/space/batch.h"

struct OperatorShape {
  const Space *space;
  const AxisBasis *to_pressure;   // without the weights
  LaneField nodal[2], along_z[2]; // two vectors, and their slopes along z
  Lanes *in_plane;                // [vector][component][axis][pitch]: those along x and y
  Lanes *pressure, *sample;
  Lanes *sums;                          // [point][entry]
  Lanes *by_slopes;                     // [axis][reference axis][point]
  double *by_stiffness, *by_divergence; // [element][point][entry]
};

// The stiffness's metric is symmetric, and its sums hold the upper triangle row by row.
SPECIALIZED int entry_of(int dimension, bool symmetric, int a, int b) {
  if (!symmetric) return a * dimension + b;
  return b < a ? b * dimension - b * (b + 1) / 2 + a : a * dimension - a * (a + 1) / 2 + b;
}

static int stiffness_size(const Space *space) {
  return space->mesh->dimension * (space->mesh->dimension + 1) / 2 * space->mesh->element_size;
}

static int divergence_size(const Space *space) {
  return space->mesh->dimension * space->mesh->dimension * space->element_pressures;
}

void operator_shape_sizes(const Space *space, size_t sizes[2]) {
  sizes[0] = (size_t)space->mesh->element_count * stiffness_size(space);
  sizes[1] = (size_t)space->mesh->element_count * divergence_size(space);
}

// Each component has the layout of a sample's. Its planes do not share the sets of the cache.
static LaneField create_vector(Pool *pool, const Mesh *mesh) {
  const ptrdiff_t n = mesh->order + 1, pitch = lanes_pitch(n * n);
  const ptrdiff_t size = lanes_pitch((mesh->dimension == 3 ? n : 1) * pitch);
  return (LaneField){pool_take(pool, mesh->dimension * size, sizeof(Lanes)), mesh->dimension, size,
                     n, pitch};
}

OperatorShape *operator_shape_create(Pool *pool, const Space *space, double *sums) {
  const Mesh *mesh = space->mesh;
  const Rule lobatto = rule_lobatto(mesh->order + 1), gauss = rule_gauss(mesh->order - 1);
  const size_t size = mesh->element_size;
  OperatorShape *self = pool_take(pool, 1, sizeof *self);
  if (!self || !sums) return NULL;
  *self =
      (OperatorShape){space,
                      axis_basis_create(pool, &lobatto, &gauss, false),
                      .pressure = pool_take(pool, space->element_pressures, sizeof(Lanes)),
                      .sums = pool_take(pool, 9 * size, sizeof(Lanes)),
                      .by_slopes = pool_take(pool, 9 * size, sizeof(Lanes)),
                      .by_stiffness = sums,
                      .by_divergence = sums + (size_t)mesh->element_count * stiffness_size(space)};
  for (int i = 0; i < 2; i++) {
    self->nodal[i] = create_vector(pool, mesh);
    self->along_z[i] = create_vector(pool, mesh);
  }
  self->in_plane = pool_take(pool, 2 * 3 * 2 * self->nodal->plane, sizeof(Lanes));
  self->sample = pool_take(pool, sample_size(space->pressure_axis, mesh->dimension, 1, gauss.count),
                           sizeof(Lanes));
  return self;
}

SPECIALIZED LaneMatrix load_sums(int dimension, bool symmetric, const Lanes *sums,
                                 ptrdiff_t point) {
  LaneMatrix matrix = {.shape = {dimension, dimension == 3 ? ALL_PAIRS : PAIRS_IN_PLANE}};
  sums += point * (symmetric ? dimension * (dimension + 1) / 2 : dimension * dimension);
  UNROLLED for (int a = 0; a < dimension; a++) {
    UNROLLED for (int b = 0; b < dimension; b++) {
      matrix.of[a][b] = sums[entry_of(dimension, symmetric, a, b)];
    }
  }
  return matrix;
}

SPECIALIZED LaneVector column_of(LaneMatrix matrix, int k) {
  return (LaneVector){{matrix.of[0][k], matrix.of[1][k], matrix.of[2][k]}};
}

// Of one of the two vectors, on a plane of nodes.
SPECIALIZED Lanes *slope_of(const OperatorShape *self, int vector, int component, int axis,
                            int plane) {
  const LaneField *along_z = &self->along_z[vector];
  return axis == 2 ? along_z->values + component * along_z->component + plane * along_z->plane
                   : self->in_plane + ((vector * 3 + component) * 2 + axis) * along_z->plane;
}

// On a plane, sums[a][b] = factor (u[a] v[b] + u[b] v[a]) for a <= b, where u and v are the slopes
// of the two vectors, summed over so many components. Or that is added.
SPECIALIZED void take_products(int dimension, int components, const OperatorShape *self, int plane,
                               double factor, bool adds) {
  const int size = (int)(self->nodal->row * self->nodal->row),
            entries = dimension * (dimension + 1) / 2;
  const OperatorShape own = *self;
  Lanes *restrict sums = own.sums + plane * size * entries;
  for (int i = 0; i < size; i++, sums += entries) {
    Lanes products[6] = {0};
    UNROLLED for (int c = 0; c < components; c++) {
      LaneVector u, v;
      UNROLLED for (int a = 0; a < dimension; a++) {
        u.of[a] = lanes_load(slope_of(&own, 0, c, a, plane) + i);
        v.of[a] = lanes_load(slope_of(&own, 1, c, a, plane) + i);
      }
      UNROLLED for (int a = 0; a < dimension; a++) {
        UNROLLED for (int b = a; b < dimension; b++) {
          products[entry_of(dimension, true, a, b)] += u.of[a] * v.of[b] + u.of[b] * v.of[a];
        }
      }
    }
    UNROLLED for (int k = 0; k < entries; k++) sums[k] =
        factor * products[k] + (adds ? sums[k] : (Lanes){0});
  }
}

// With G = dr/dx and T = G' sums G, the derivative by F is mass (tr T / 2 - T) G'.
SPECIALIZED void pull_back_stiffness(MetricShape shape, const OperatorShape *self,
                                     const Metric *metric) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, size = mesh->element_size, dimension = shape.dimension;
  Lanes jacobian = {0};
  for (int row = 0, at = 0; row < size / n; row++) {
    const Lanes *entries = metric_on_row(metric, row / n, row % n);
    for (int i = 0; i < n; i++, at++, entries += metric->strides[0]) {
      const LaneMatrix inverse = lane_matrix_load(shape, false, entries);
      const LaneMatrix sums = load_sums(dimension, true, self->sums, at);
      if (i == 0 || metric->strides[0]) jacobian = 1 / lane_matrix_determinant(inverse);
      LaneVector stress[3];
      Lanes trace = {0};
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k] =
            lane_matrix_times(inverse, true, lane_matrix_times(sums, false, column_of(inverse, k)));
        trace += stress[k].of[k];
      }
      const LaneMatrix scaled =
          lane_matrix_scale(inverse, -self->space->nodal->weights[at] * jacobian);
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k].of[k] -= trace / 2;
        lane_vector_store(dimension, lane_matrix_times(scaled, false, stress[k]),
                          self->by_slopes + k * dimension * size + at, size);
      }
    }
  }
}

// Of the first so many components of both vectors. Along z that is for all planes at once.
static void differentiate(const OperatorShape *self, int components, int axis, int plane) {
  const Space *space = self->space;
  const int n = space->nodal_axis->nodes;
  const LineStrides strides[3] = {{1, n}, {n, 1}, {self->nodal->plane, 1}};
  const LineSet lines = {axis == 2 ? n * n : n, strides[axis], strides[axis], false,
                         batch_read_ahead(space->batches)};
  for (int i = 0; i < 2; i++)
    for (int c = 0; c < components; c++) {
      const LaneField *nodal = &self->nodal[i];
      axis_evaluate(space->nodal_axis, &lines,
                    nodal->values + c * nodal->component + plane * nodal->plane, NULL,
                    slope_of(self, i, c, axis, plane));
    }
}

static void gather(const OperatorShape *self, LocalIndex batch, int vector, int components,
                   const double *field) {
  LaneField nodal = self->nodal[vector];
  nodal.components = components;
  batch_expect_nodes(self->space->batches, batch, components, field);
  batch_gather(self->space->batches, batch, field, nodal);
}

// The term of the velocity, or of one scalar.
VECTOR_KERNEL static void sum_stiffness(const OperatorShape *self, int components, double factor,
                                        bool adds) {
  const Mesh *mesh = self->space->mesh;
  const bool solid = mesh->dimension == 3;
  if (solid) differentiate(self, components, 2, 0);
  for (int plane = 0; plane < (solid ? mesh->order + 1 : 1); plane++) {
    differentiate(self, components, 0, plane);
    differentiate(self, components, 1, plane);
    if (solid && components == 3)
      take_products(3, 3, self, plane, factor, adds);
    else if (solid)
      take_products(3, 1, self, plane, factor, adds);
    else
      take_products(2, components, self, plane, factor, adds);
  }
}

// The velocity is last, so that it stays in the vectors.
static void add_stiffness(const OperatorShape *self, LocalIndex batch, const ShapeTerms *terms) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const int scalars = space->components - mesh->dimension;
  batch_expect_elements(space->batches, batch, stiffness_size(space), self->by_stiffness);
  for (int field = scalars; field >= 0; field--) {
    const int components = field > 0 ? 1 : mesh->dimension;
    const size_t start = field > 0 ? (size_t)(mesh->dimension + field - 1) * mesh->node_count : 0;
    gather(self, batch, 0, components, terms->test + start);
    gather(self, batch, 1, components, terms->trial + start);
    sum_stiffness(self, components, terms->factors[field], field < scalars);
  }
  batch_add(mesh, batch, stiffness_size(space), 1, self->sums, self->by_stiffness);
}

VECTOR_KERNEL static void settle_stiffness(const OperatorShape *self, LocalIndex batch,
                                           const ShapeLoad *shape) {
  const Space *space = self->space;
  batch_read(space->mesh, batch, stiffness_size(space), self->by_stiffness, self->sums);
  WITH_METRIC_SHAPE(&space->inverse[batch], pull_back_stiffness, self, &space->inverse[batch]);
  shape_load_add_slopes(shape, batch, self->by_slopes);
}

static Sample sample_of(const OperatorShape *self, const AxisBasis *basis, int component) {
  Sample sample = sample_place(basis, self->space->mesh->dimension, 1, basis->points, self->sample);
  sample.nodal.values = self->nodal->values + component * self->nodal->component;
  sample.wanted = SAMPLE_SLOPES;
  sample.ahead = batch_read_ahead(self->space->batches);
  return sample;
}

// sums[k][a] = factor pressure du_k/dr_a, with the quadrature's weights; or that is added. The
// velocity is in the first vector.
VECTOR_KERNEL static void sum_divergence(const OperatorShape *self, LocalIndex batch,
                                         DivergenceTerm term, bool adds) {
  const Space *space = self->space;
  const int dimension = space->mesh->dimension, size = space->element_pressures;
  const int m = space->pressure_axis->points, entries = dimension * dimension;
  Lanes *restrict pressure = self->pressure;
  batch_expect_elements(space->batches, batch, size, term.pressure);
  batch_read(space->mesh, batch, size, term.pressure, pressure);
  for (int k = 0; k < dimension; k++) {
    const Sample sample = sample_of(self, space->pressure_axis, k);
    sample_planes(&sample, axis_evaluate);
    for (int plane = 0, at = 0; plane < sample_plane_count(&sample); plane++, at += m * m) {
      sample_rows(&sample, axis_evaluate, plane);
      sample_points(&sample, axis_evaluate, 0, m);
      Lanes *restrict sums = self->sums + at * entries + k * dimension;
      for (int i = 0; i < m * m; i++, sums += entries) {
        const Lanes weight = term.factor * pressure[at + i];
        for (int a = 0; a < dimension; a++)
          sums[a] = weight * sample.slopes[a][i] + (adds ? sums[a] : (Lanes){0});
      }
    }
  }
}

// With the cofactors C and S = C sums, the derivative by F is (tr S - S) C over J, transposed.
SPECIALIZED void pull_back_divergence(MetricShape shape, const OperatorShape *self,
                                      const Metric *metric) {
  const int m = self->space->pressure_axis->points, size = self->space->element_pressures;
  const int dimension = shape.dimension;
  Lanes inverse_jacobian = {0};
  for (int row = 0, at = 0; row < size / m; row++) {
    const Lanes *entries = metric_on_row(metric, row / m, row % m);
    for (int i = 0; i < m; i++, at++, entries += metric->strides[0]) {
      const LaneMatrix cofactors = lane_matrix_load(shape, false, entries);
      const LaneMatrix sums = load_sums(dimension, false, self->sums, at);
      if (i == 0 || metric->strides[0]) inverse_jacobian = shape_inverse_jacobian(cofactors);
      LaneVector stress[3];
      Lanes trace = {0};
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k] = lane_matrix_times(sums, false, column_of(cofactors, k));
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

VECTOR_KERNEL static void settle_divergence(const OperatorShape *self, LocalIndex batch,
                                            const ShapeLoad *shape) {
  const Space *space = self->space;
  const int dimension = space->mesh->dimension, m = space->pressure_axis->points;
  batch_read(space->mesh, batch, divergence_size(space), self->by_divergence, self->sums);
  WITH_METRIC_SHAPE(&space->divergence[batch], pull_back_divergence, self,
                    &space->divergence[batch]);
  for (int k = 0; k < dimension; k++) {
    Sample sample = sample_of(self, self->to_pressure, k);
    for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
      for (int a = 0; a < dimension; a++)
        sample.slopes[a] =
            self->by_slopes + (k * dimension + a) * space->element_pressures + plane * m * m;
      sample_points(&sample, axis_evaluate_transpose, 0, m);
      sample_rows(&sample, axis_evaluate_transpose, plane);
    }
    sample_planes(&sample, axis_evaluate_transpose);
  }
  shape_load_add_batch(shape, batch, 1, self->nodal[0]);
}

void operator_shape_add_batch(const OperatorShape *self, LocalIndex batch,
                              const ShapeTerms *terms) {
  const Space *space = self->space;
  add_stiffness(self, batch, terms);
  batch_expect_elements(space->batches, batch, divergence_size(space), self->by_divergence);
  for (int i = 0; i < DIVERGENCE_TERMS; i++) {
    const DivergenceTerm term = terms->divergences[i];
    if (i > 0 || term.velocity != terms->test)
      gather(self, batch, 0, space->mesh->dimension, term.velocity);
    sum_divergence(self, batch, term, i > 0);
  }
  batch_add(space->mesh, batch, divergence_size(space), 1, self->sums, self->by_divergence);
}

void operator_shape_settle(const OperatorShape *self, const ShapeLoad *shape) {
  for (LocalIndex batch = 0; batch < batch_count(self->space->mesh); batch++) {
    settle_stiffness(self, batch, shape);
    settle_divergence(self, batch, shape);
  }
}
