#include "sem/space/metric.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"

// What differentiating the positions leaves of a zero, relative to the largest entry of its row.
static const double ROUNDING = 1e-12;

static void evaluate_row(const Geometry *geometry, MetricKind kind, int count, int a, double *row) {
  const int dimension = geometry->dimension;
  double *const(*cofactors)[3] = geometry->cofactors;
  for (int b = 0; b < dimension; b++, row += count) {
    if (kind == METRIC_STIFFNESS) {
      vector_zero(count, row);
      for (int k = 0; k < dimension; k++)
        for (int i = 0; i < count; i++) row[i] += cofactors[a][k][i] * cofactors[b][k][i];
    } else {
      vector_copy(count, cofactors[a][b], row);
    }
    for (int i = 0; kind != METRIC_COFACTORS && i < count; i++) row[i] /= geometry->jacobian[i];
  }
}

static double largest_gap(int count, const double *values, double from) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (int i = 0; i < count; i++)
    largest = fabs(values[i] - from) > largest ? fabs(values[i] - from) : largest;
  return largest;
}

// Takes from the store if the values vary.
static Factor pack(int count, const double *values, double noise, const double *weights,
                   double **store) {
  if (largest_gap(count, values, 0) <= noise) return (Factor){0, weights};
  if (largest_gap(count, values, values[count / 2]) <= noise)
    return (Factor){values[count / 2], weights};
  double *stored = *store;
  *store += count;
  for (int i = 0; i < count; i++) stored[i] = values[i] * weights[i];
  return (Factor){1, stored};
}

Metric *metric_create(Pool *pool, const Mesh *mesh, const Basis *basis, MetricKind kind,
                      const double *weights) {
  if (!basis || pool->refused_bytes > 0) return NULL;
  const int dimension = mesh->dimension, count = basis->point_count;
  const size_t longest = count > basis->node_count ? count : basis->node_count;
  const size_t most = mesh->element_positions ? (size_t)dimension * dimension * count : 0;
  Metric *metrics = pool_take(pool, mesh->element_count, sizeof *metrics);
  double *store = pool_doubles(pool, most * mesh->element_count); // what is not touched is free
  double *row = pool_doubles(pool, (3 + GEOMETRY_ARRAYS) * longest);
  if (!metrics || !store || !row) return NULL;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const Geometry geometry = geometry_evaluate(mesh, basis, element, row + 3 * longest);
    Metric *metric = &metrics[element];
    *metric = (Metric){.dimension = dimension, .point_count = count, .stride = count};
    for (int a = 0; a < dimension; a++) {
      evaluate_row(&geometry, kind, count, a, row);
      const double noise = ROUNDING * largest_gap(dimension * count, row, 0);
      for (int b = 0; b < dimension; b++)
        metric->entries[a][b] = kind == METRIC_STIFFNESS && b < a
                                    ? metric->entries[b][a]
                                    : pack(count, row + b * count, noise,
                                           weights ? weights + a * count : basis->weights, &store);
    }
  }
  return metrics;
}

Metric metric_part(const Metric *metric, int first, int count) {
  Metric part = *metric;
  part.point_count = first + count < metric->point_count ? count : metric->point_count - first;
  for (int a = 0; a < part.dimension; a++)
    for (int b = 0; b < part.dimension; b++) part.entries[a][b].values += first;
  return part;
}

unsigned metric_rows(const Metric *metric, int column) {
  unsigned rows = 0;
  for (int a = 0; a < metric->dimension; a++)
    rows |= (unsigned)(metric->entries[a][column].scale != 0) << a;
  return rows;
}

// A sum of products, which is taken in one pass.
typedef struct {
  int count;
  double scales[3];
  const double *values[3], *in[3];
} Terms;

static void add_term(Terms *terms, Factor entry, double factor, const double *in) {
  if (entry.scale == 0) return;
  terms->scales[terms->count] = factor * entry.scale;
  terms->values[terms->count] = entry.values;
  terms->in[terms->count++] = in;
}

static void sum_terms(const Terms *terms, int count, double *restrict out) {
  const double a = terms->scales[0], b = terms->scales[1], c = terms->scales[2];
  const double *restrict u = terms->values[0], *restrict x = terms->in[0];
  const double *restrict v = terms->values[1], *restrict y = terms->in[1];
  const double *restrict w = terms->values[2], *restrict z = terms->in[2];
  if (terms->count == 0) vector_zero(count, out);
  if (terms->count == 1)
    for (int i = 0; i < count; i++) out[i] = a * u[i] * x[i];
  if (terms->count == 2)
    for (int i = 0; i < count; i++) out[i] = a * u[i] * x[i] + b * v[i] * y[i];
  if (terms->count == 3)
    for (int i = 0; i < count; i++) out[i] = a * u[i] * x[i] + b * v[i] * y[i] + c * w[i] * z[i];
}

void metric_apply_row(const Metric *metric, int row, double factor, const double *in, double *out) {
  Terms terms = {0};
  for (int k = 0; k < metric->dimension; k++)
    add_term(&terms, metric->entries[row][k], factor, in + k * metric->stride);
  sum_terms(&terms, metric->point_count, out);
}

void metric_apply_column(const Metric *metric, int column, double factor, const double *in,
                         double *out) {
  Terms terms = {0};
  for (int a = 0; a < metric->dimension; a++)
    add_term(&terms, metric->entries[a][column], factor, in + a * metric->stride);
  sum_terms(&terms, metric->point_count, out);
}

void metric_spread_column(const Metric *metric, int column, double factor, const double *in,
                          double *out) {
  for (int a = 0; a < metric->dimension; a++) {
    if (metric->entries[a][column].scale == 0) continue;
    Terms terms = {0};
    add_term(&terms, metric->entries[a][column], factor, in);
    sum_terms(&terms, metric->point_count, out + a * metric->stride);
  }
}
