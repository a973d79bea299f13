// The geometric factors of an operator: a small matrix at each point of an element. The element
// kernels of sem/operators apply them.
//
// An entry that is zero costs nothing, and one that is constant takes no memory. So the same
// kernels serve boxes, extruded meshes and fully curved ones, each at its own price.
#ifndef NEKADJ_SEM_SPACE_METRIC_H
#define NEKADJ_SEM_SPACE_METRIC_H

#include "sem/space/geometry.h"

// scale * values[point]; absent if the scale is zero.
typedef struct {
  double scale;
  const double *values;
} Factor;

typedef struct {
  int dimension, point_count;
  int stride; // between the components of the arrays that it meets
  Factor entries[3][3];
} Metric;

// Each is multiplied by weights.
typedef enum {
  METRIC_COFACTORS, // [a][k]: J dr_a/dx_k
  METRIC_INVERSE,   // [a][k]: dr_a/dx_k
  METRIC_STIFFNESS, // [a][b]: J grad r_a . grad r_b
} MetricKind;

// One for each element. `weights` is [row][point] and lives in the pool too, or is NULL for those
// of the basis. Check the pool after.
Metric *metric_create(Pool *pool, const Mesh *mesh, const Basis *basis, MetricKind kind,
                      const double *weights);

// The same matrices at some of the points: at most `count`, from `first`.
Metric metric_part(const Metric *metric, int first, int count);

// The rows in which a column has an entry, as a set of axes.
unsigned metric_rows(const Metric *metric, int column);

// out = factor * (a row, or a column, of the metric) . in, where `in` is [dimension][point].
void metric_apply_row(const Metric *metric, int row, double factor, const double *in, double *out);
void metric_apply_column(const Metric *metric, int column, double factor, const double *in,
                         double *out);

// out[row] = factor * entry * in, for each entry that a column has.
void metric_spread_column(const Metric *metric, int column, double factor, const double *in,
                          double *out);

#endif
