// A small matrix at each point of a batch of elements, which carries their geometry into an
// operator. It leaves out the quadrature's weights.
//
// It is stored only along the axes on which it varies, and without the entries that couple
// orthogonal axes. So the same kernels serve boxes, extruded meshes and fully curved ones, each at
// its own price.
#ifndef NEKADJ_SEM_SPACE_METRIC_H
#define NEKADJ_SEM_SPACE_METRIC_H

#include "sem/space/batch.h"
#include "sem/space/geometry.h"

// Axes a and b are the pair numbered a + b - 1. Of those, none are coupled on a box, the first in
// 2D and on a mesh that is extruded along z, and all three elsewhere.
enum { NO_PAIRS = 0, PAIRS_IN_PLANE = 1, ALL_PAIRS = 3 };

typedef struct {
  int dimension, pairs;
} MetricShape;

SPECIALIZED MetricShape metric_full_shape(int dimension) {
  return (MetricShape){dimension, dimension == 3 ? ALL_PAIRS : PAIRS_IN_PLANE};
}

// A point's entries follow one another: the diagonal, and then those of each coupled pair.
typedef struct Metric {
  MetricShape shape;
  bool symmetric;
  const Lanes *values; // the next batch's follow
  size_t size;
  int strides[3];   // between points; zero along an axis on which it is constant
  unsigned rows[3]; // [column]: the set of those in which it is not zero
} Metric;

typedef enum {
  METRIC_COFACTORS, // [a][k]: J dr_a/dx_k
  METRIC_INVERSE,   // [a][k]: dr_a/dx_k
  METRIC_STIFFNESS, // [a][b]: J grad r_a . grad r_b
} MetricKind;

// One for each batch, at the points of the basis. Check the pool after.
Metric *metric_create(Pool *pool, const Mesh *mesh, const Basis *basis, MetricKind kind);

// Gives an entry at one element's points, times their weights. The basis is that of the metrics.
void metric_weighted_entry(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                           int column, double *values);

// out = factor * weights * (a row of one element's metric) . in, where `in` is [dimension][point].
void metric_apply_row(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                      double factor, const double *in, double *out);

// Has a batch's kernels read the metrics ahead of their use.
void metric_expect(const Metric *metrics, const Batches *batches, LocalIndex batch);

// Returns the place of an entry among a point's.
SPECIALIZED int metric_place(int dimension, bool symmetric, int row, int column) {
  const int pair = row + column - 1;
  return row == column ? row : dimension + (symmetric ? pair : 2 * pair + (row > column));
}

// Returns the entries at the first point of a row.
SPECIALIZED const Lanes *metric_on_row(const Metric *metric, int plane, int row) {
  return metric->values + plane * metric->strides[2] + row * metric->strides[1];
}

// Calls a SPECIALIZED function with a metric's shape as its first argument, and a constant.
#define WITH_METRIC_SHAPE(metric, function, ...)                                                   \
  ((metric)->shape.dimension == 2                                                                  \
       ? ((metric)->shape.pairs == NO_PAIRS                                                        \
              ? function((MetricShape){2, NO_PAIRS}, __VA_ARGS__)                                  \
              : function((MetricShape){2, PAIRS_IN_PLANE}, __VA_ARGS__))                           \
   : (metric)->shape.pairs == NO_PAIRS ? function((MetricShape){3, NO_PAIRS}, __VA_ARGS__)         \
   : (metric)->shape.pairs == PAIRS_IN_PLANE                                                       \
       ? function((MetricShape){3, PAIRS_IN_PLANE}, __VA_ARGS__)                                   \
       : function((MetricShape){3, ALL_PAIRS}, __VA_ARGS__))

// A vector in space, at one point of each element. In 2D its last component is zero.
typedef struct {
  Lanes of[3];
} LaneVector;

// Returns the vector whose components are that far apart in an array.
SPECIALIZED LaneVector lane_vector_load(int dimension, const Lanes *first, ptrdiff_t stride) {
  return (LaneVector){{first[0], first[stride], dimension == 3 ? first[2 * stride] : (Lanes){0}}};
}

SPECIALIZED void lane_vector_store(int dimension, LaneVector vector, Lanes *first,
                                   ptrdiff_t stride) {
  first[0] = vector.of[0];
  first[stride] = vector.of[1];
  if (dimension == 3) first[2 * stride] = vector.of[2];
}

// The matrix at one point of each element. Only the entries of its shape are set.
typedef struct {
  MetricShape shape;
  Lanes of[3][3];
} LaneMatrix;

SPECIALIZED bool metric_holds(MetricShape shape, int row, int column) {
  return row == column || row + column - 1 < shape.pairs;
}

SPECIALIZED LaneMatrix lane_matrix_load(MetricShape shape, bool symmetric, const Lanes *entries) {
  LaneMatrix matrix = {.shape = shape};
  UNROLLED for (int a = 0; a < shape.dimension; a++) {
    UNROLLED for (int b = 0; b < shape.dimension; b++) {
      if (metric_holds(shape, a, b))
        matrix.of[a][b] = entries[metric_place(shape.dimension, symmetric, a, b)];
    }
  }
  return matrix;
}

SPECIALIZED LaneVector lane_matrix_column(LaneMatrix matrix, int k) {
  return (LaneVector){{matrix.of[0][k], matrix.of[1][k], matrix.of[2][k]}};
}

SPECIALIZED LaneMatrix lane_matrix_scale(LaneMatrix matrix, Lanes factor) {
  UNROLLED for (int a = 0; a < 3; a++) {
    UNROLLED for (int b = 0; b < 3; b++) matrix.of[a][b] *= factor;
  }
  return matrix;
}

SPECIALIZED Lanes lane_matrix_determinant(LaneMatrix matrix) {
  Lanes(*m)[3] = matrix.of;
  Lanes in_plane = m[0][0] * m[1][1];
  if (matrix.shape.pairs != NO_PAIRS) in_plane -= m[0][1] * m[1][0];
  if (matrix.shape.dimension == 2) return in_plane;
  if (matrix.shape.pairs != ALL_PAIRS) return in_plane * m[2][2];
  return in_plane * m[2][2] + m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]) +
         m[1][2] * (m[0][1] * m[2][0] - m[0][0] * m[2][1]);
}

// Returns the product of the matrix, or of its transpose, and a vector.
SPECIALIZED LaneVector lane_matrix_times(LaneMatrix matrix, bool transposed, LaneVector in) {
  LaneVector out = {0};
  UNROLLED for (int a = 0; a < matrix.shape.dimension; a++) {
    out.of[a] = matrix.of[a][a] * in.of[a];
    UNROLLED for (int b = 0; b < matrix.shape.dimension; b++) {
      if (a != b && metric_holds(matrix.shape, a, b))
        out.of[a] += (transposed ? matrix.of[b][a] : matrix.of[a][b]) * in.of[b];
    }
  }
  return out;
}

#endif
