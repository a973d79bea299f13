// A small matrix at each point of a batch of elements, which carries their geometry into an
// operator. It leaves out the quadrature's weights.
//
// An entry is stored only along the axes on which it varies, and one that is zero is not stored. So
// the same kernels serve boxes, extruded meshes and fully curved ones, each at its own price.
#ifndef NEKADJ_SEM_SPACE_METRIC_H
#define NEKADJ_SEM_SPACE_METRIC_H

#include "sem/space/batch.h"
#include "sem/space/geometry.h"

typedef struct {
  const Lanes *values;
  int strides[3]; // zero along an axis on which it is constant
} MetricEntry;

typedef struct Metric {
  MetricEntry entries[3][3];
  unsigned rows[3]; // [column]: the set of those in which it is not zero
  bool diagonal;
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

// Returns an entry on a row of points, of which the `i`th is `i * strides[0]` further on.
SPECIALIZED const Lanes *metric_entry_on_row(const MetricEntry *entry, int plane, int row) {
  return entry->values + plane * entry->strides[2] + row * entry->strides[1];
}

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

// The matrices on a row of points, for a kernel to keep at hand.
typedef struct {
  int dimension;
  bool diagonal;
  const Lanes *values[3][3];
  int strides[3][3];
} MetricRow;

SPECIALIZED MetricRow metric_on_row(const Metric *metric, int dimension, int plane, int row) {
  MetricRow on_row = {.dimension = dimension, .diagonal = metric->diagonal};
  for (int a = 0; a < dimension; a++)
    for (int b = 0; b < dimension; b++) {
      on_row.values[a][b] = metric_entry_on_row(&metric->entries[a][b], plane, row);
      on_row.strides[a][b] = metric->entries[a][b].strides[0];
    }
  return on_row;
}

// The matrix at one point of each element. If it is diagonal, the rest is not read.
typedef struct {
  int dimension;
  bool diagonal;
  Lanes of[3][3];
} LaneMatrix;

SPECIALIZED LaneMatrix metric_at(const MetricRow *row, int point, bool symmetric) {
  LaneMatrix matrix = {.dimension = row->dimension, .diagonal = row->diagonal};
  UNROLLED for (int a = 0; a < row->dimension; a++) {
    UNROLLED for (int b = 0; b < row->dimension; b++) {
      if (a == b || !row->diagonal)
        matrix.of[a][b] =
            symmetric && b < a ? matrix.of[b][a] : row->values[a][b][point * row->strides[a][b]];
    }
  }
  return matrix;
}

// Returns the product of the matrix, or of its transpose, and a vector.
SPECIALIZED LaneVector lane_matrix_times(LaneMatrix matrix, bool transposed, LaneVector in) {
  LaneVector out = {0};
  UNROLLED for (int a = 0; a < matrix.dimension; a++) out.of[a] = matrix.of[a][a] * in.of[a];
  if (matrix.diagonal) return out;
  UNROLLED for (int a = 0; a < matrix.dimension; a++) {
    UNROLLED for (int b = 0; b < matrix.dimension; b++) {
      if (a != b) out.of[a] += (transposed ? matrix.of[b][a] : matrix.of[a][b]) * in.of[b];
    }
  }
  return out;
}

#endif
