// The metric is symmetric, and the sums hold its upper triangle row by row. An entry that the
// metric drops as zero has a derivative too.
#include "sem/shape/stiffness_shape.h"

#include "sem/element/basis.h"
#include "sem/space/nodal_slopes.h"

enum { TEST, TRIAL, FIELDS };

struct StiffnessShape {
  const Space *space;
  LaneField nodal[FIELDS], slopes[FIELDS][3];
  LaneField by_slopes; // of the positions
  Lanes *batch_sums;   // [point][entry]
  double *sums;        // [element][point][entry]
};

SPECIALIZED int entry_count(int dimension) {
  return dimension * (dimension + 1) / 2;
}

SPECIALIZED int entry_of(int dimension, int a, int b) {
  return b < a ? b * dimension - b * (b + 1) / 2 + a : a * dimension - a * (a + 1) / 2 + b;
}

static int element_sums(const Mesh *mesh) {
  return entry_count(mesh->dimension) * mesh->element_size;
}

size_t stiffness_shape_size(const Space *space) {
  return (size_t)space->mesh->element_count * element_sums(space->mesh);
}

StiffnessShape *stiffness_shape_create(Pool *pool, const Space *space, double *sums) {
  const Mesh *mesh = space->mesh;
  const int dimension = mesh->dimension;
  StiffnessShape *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  *self = (StiffnessShape){space, .by_slopes = nodal_create(pool, mesh, dimension * dimension),
                           .batch_sums = pool_take(pool, element_sums(mesh), sizeof(Lanes)),
                           .sums = sums};
  for (int i = 0; i < FIELDS; i++) {
    self->nodal[i] = nodal_create(pool, mesh, dimension);
    for (int axis = 0; axis < dimension; axis++)
      self->slopes[i][axis] = (axis < 2 ? nodal_create_plane : nodal_create)(pool, mesh, dimension);
  }
  return self;
}

// On a plane, sums[a][b] = factor (u[a] v[b] + u[b] v[a]) for a <= b, where u and v are the slopes
// of the two fields, summed over so many components. Or that is added.
SPECIALIZED void take_products(int dimension, int components, const StiffnessShape *self, int plane,
                               double factor, bool adds) {
  const int size = (int)(self->nodal->row * self->nodal->row);
  const StiffnessShape own = *self;
  Lanes *restrict sums = own.batch_sums + plane * size * entry_count(dimension);
  for (int i = 0; i < size; i++, sums += entry_count(dimension)) {
    Lanes products[6] = {0};
    UNROLLED for (int c = 0; c < components; c++) {
      LaneVector u, v;
      UNROLLED for (int a = 0; a < dimension; a++) {
        u.of[a] = lanes_load(lanes_at(own.slopes[TEST][a], c, plane) + i);
        v.of[a] = lanes_load(lanes_at(own.slopes[TRIAL][a], c, plane) + i);
      }
      UNROLLED for (int a = 0; a < dimension; a++) {
        UNROLLED for (int b = 0; b < dimension; b++) {
          products[entry_of(dimension, a, b)] += u.of[a] * v.of[b];
        }
      }
    }
    UNROLLED for (int a = 0; a < dimension; a++) {
      UNROLLED for (int b = a; b < dimension; b++) {
        const int k = entry_of(dimension, a, b);
        const Lanes term = (a == b ? 2 * factor : factor) * products[k];
        sums[k] = adds ? sums[k] + term : term;
      }
    }
  }
}

static void differentiate(const StiffnessShape *self, int components, int axis, int plane) {
  for (int i = 0; i < FIELDS; i++)
    nodal_slopes(self->space, axis, plane, lanes_components(self->nodal[i], 0, components),
                 self->slopes[i][axis]);
}

// The term of the velocity, or of one scalar.
VECTOR_KERNEL static void sum_field(const StiffnessShape *self, int components, double factor,
                                    bool adds) {
  const Mesh *mesh = self->space->mesh;
  const bool solid = mesh->dimension == 3;
  if (solid) differentiate(self, components, 2, 0);
  for (int plane = 0; plane < nodal_plane_count(mesh); plane++) {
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

// The velocity is last, so that it stays at the nodes.
LaneField stiffness_shape_add_batch(const StiffnessShape *self, LocalIndex batch,
                                    const double *factors, const double *test,
                                    const double *trial) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const int scalars = space->components - mesh->dimension;
  batch_expect_elements(space->batches, batch, element_sums(mesh), self->sums);
  for (int field = scalars; field >= 0; field--) {
    const int components = field > 0 ? 1 : mesh->dimension;
    const size_t start = field > 0 ? (size_t)(mesh->dimension + field - 1) * mesh->node_count : 0;
    for (int i = 0; i < FIELDS; i++) {
      const double *values = (i == TEST ? test : trial) + start;
      batch_expect_nodes(space->batches, batch, components, values);
      batch_gather(space->batches, batch, values, lanes_components(self->nodal[i], 0, components));
    }
    sum_field(self, components, factors[field], field < scalars);
  }
  batch_add(mesh, batch, element_sums(mesh), 1, self->batch_sums, self->sums);
  return self->nodal[TEST];
}

SPECIALIZED LaneMatrix load_sums(int dimension, const Lanes *sums) {
  LaneMatrix matrix = {.shape = metric_full_shape(dimension)};
  UNROLLED for (int a = 0; a < dimension; a++) {
    UNROLLED for (int b = 0; b < dimension; b++) matrix.of[a][b] = sums[entry_of(dimension, a, b)];
  }
  return matrix;
}

// With G = dr/dx and T = G' sums G, the derivative by F = dx/dr is mass (tr T / 2 - T) G'.
SPECIALIZED void pull_back(MetricShape shape, const StiffnessShape *self, const Metric *metric) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, dimension = shape.dimension;
  Lanes jacobian = {0};
  for (int row = 0, at = 0; row < mesh->element_size / n; row++) {
    const Lanes *entries = metric_on_row(metric, row / n, row % n);
    for (int i = 0; i < n; i++, at++, entries += metric->strides[0]) {
      const LaneMatrix inverse = lane_matrix_load(shape, false, entries);
      const LaneMatrix sums = load_sums(dimension, self->batch_sums + at * entry_count(dimension));
      if (i == 0 || metric->strides[0]) jacobian = 1 / lane_matrix_determinant(inverse);
      LaneVector stress[3];
      Lanes trace = {0};
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k] = lane_matrix_times(
            inverse, true, lane_matrix_times(sums, false, lane_matrix_column(inverse, k)));
        trace += stress[k].of[k];
      }
      const LaneMatrix scaled =
          lane_matrix_scale(inverse, -self->space->nodal->weights[at] * jacobian);
      UNROLLED for (int k = 0; k < dimension; k++) {
        stress[k].of[k] -= trace / 2;
        lane_vector_store(dimension, lane_matrix_times(scaled, false, stress[k]),
                          lanes_at(self->by_slopes, k, row / n) + row % n * n + i,
                          dimension * self->by_slopes.component);
      }
    }
  }
}

VECTOR_KERNEL void stiffness_shape_settle(const StiffnessShape *self, const ShapeLoad *shape) {
  const Space *space = self->space;
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    batch_read(space->mesh, batch, element_sums(space->mesh), self->sums, self->batch_sums);
    WITH_METRIC_SHAPE(&space->inverse[batch], pull_back, self, &space->inverse[batch]);
    shape_load_add_slopes(shape, batch, 1, self->by_slopes);
  }
}
