#include "sem/space/metric.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/lattice.h"

// What differentiating the positions leaves of a zero, relative to the entries beside it.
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

enum { LONGEST_LEAD = 3072 }; // the vectors by which reading ahead may precede the kernels

// What an entry is like on an element: bit a is set if it varies along axis a.
enum { PRESENT = 8 };

static int points_along(const Basis *basis, int axis) {
  return axis < basis->dimension ? basis->axis_points : 1;
}

static double largest_magnitude(int count, const double *values) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (int i = 0; i < count; i++) largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
  return largest;
}

// If the values are constant along an axis but for noise, makes them exactly so, and says so.
static bool level(const Basis *basis, int axis, double noise, double *values) {
  const int length = basis->axis_points, inner = lattice_stride(length, axis);
  for (int pass = 0; pass < 2; pass++)
    for (double *slab = values; slab < values + basis->point_count; slab += length * inner) {
      const double *middle = slab + length / 2 * inner;
      for (double *line = slab; line < slab + length * inner; line += inner)
        for (int i = 0; i < inner; i++)
          if (pass == 1)
            line[i] = middle[i];
          else if (!(fabs(line[i] - middle[i]) <= noise))
            return false;
    }
  return true;
}

// Removes an element's noise, so that its numbers do not depend on the rest of its batch.
static unsigned clean(const Basis *basis, double noise, double *values) {
  if (!(largest_magnitude(basis->point_count, values) > noise)) { // also if that is not a number
    vector_zero(basis->point_count, values);
    return 0;
  }
  unsigned form = PRESENT;
  for (int axis = 2; axis >= 0; axis--)
    if (axis < basis->dimension && !level(basis, axis, noise, values)) form |= 1U << axis;
  return form;
}

// Returns a metric with the shape and the strides that entries of these forms need.
static Metric lay_out(const Basis *basis, MetricKind kind, unsigned forms[3][3]) {
  const int dimension = basis->dimension;
  Metric metric = {{dimension, NO_PAIRS}, .symmetric = kind == METRIC_STIFFNESS};
  unsigned form = 0;
  for (int a = 0; a < dimension; a++)
    for (int b = 0; b < dimension; b++) {
      if (!forms[a][b]) continue;
      form |= forms[a][b];
      metric.rows[b] |= 1U << a;
      if (!metric_holds(metric.shape, a, b))
        metric.shape.pairs = a + b == 1 ? PAIRS_IN_PLANE : ALL_PAIRS;
    }
  metric.size = dimension + (metric.symmetric ? 1 : 2) * metric.shape.pairs;
  for (int axis = 0; axis < dimension; axis++) {
    if (!(form >> axis & 1)) continue;
    metric.strides[axis] = (int)metric.size;
    metric.size *= basis->axis_points;
  }
  return metric;
}

// Stores one element's entry, from its values at all points.
static void pack(const Metric *metric, const Basis *basis, int lane, const double *values,
                 Lanes *entry) {
  const int length = basis->axis_points, *strides = metric->strides;
  for (int k = 0; k < (strides[2] ? length : 1); k++)
    for (int j = 0; j < (strides[1] ? length : 1); j++)
      for (int i = 0; i < (strides[0] ? length : 1); i++)
        entry[k * strides[2] + j * strides[1] + i * strides[0]][lane] =
            values[(k * length + j) * length + i];
}

// `matrix` is [a][b][point]. Thin elements have rows of very different sizes.
static double noise_of(MetricKind kind, const Basis *basis, const double *matrix, int a, int b) {
  const int dimension = basis->dimension, count = basis->point_count;
  if (kind != METRIC_STIFFNESS)
    return ROUNDING * largest_magnitude(dimension * count, matrix + a * dimension * count);
  return ROUNDING * sqrt(matrix[a * (dimension + 1) * count]) *
         sqrt(matrix[b * (dimension + 1) * count]);
}

// Gives a batch's entries, [lane][a][b][point], and adds their forms up. `work` is geometry's.
static void evaluate_batch(const Mesh *mesh, const Basis *basis, MetricKind kind, LocalIndex batch,
                           double *work, double *matrix, unsigned forms[3][3]) {
  const int dimension = mesh->dimension, count = basis->point_count;
  for (int lane = 0; lane < batch_width(mesh, batch); lane++) {
    const Geometry geometry = geometry_evaluate(mesh, basis, batch * LANES + lane, work);
    for (int a = 0; a < dimension; a++)
      evaluate_row(&geometry, kind, count, a, matrix + a * dimension * count);
    for (int a = 0; a < dimension; a++)
      for (int b = 0; b < dimension; b++)
        forms[a][b] |=
            clean(basis, noise_of(kind, basis, matrix, a, b), matrix + (a * dimension + b) * count);
    matrix += dimension * dimension * count;
  }
}

Metric *metric_create(Pool *pool, const Mesh *mesh, const Basis *basis, MetricKind kind) {
  if (!basis || pool->refused_bytes > 0) return NULL;
  const int dimension = mesh->dimension, count = basis->point_count;
  const size_t longest = count > basis->node_count ? count : basis->node_count;
  const size_t spacing = (size_t)dimension * dimension * count;
  const size_t most = mesh->element_positions ? spacing : (size_t)dimension;
  Metric *metrics = pool_take(pool, batch_count(mesh), sizeof *metrics);
  // Room for the largest case. Pages that are never touched take no memory.
  Lanes *store = pool_take(pool, most * batch_count(mesh), sizeof *store);
  Pool scratch = {0};
  double *values = pool_doubles(&scratch, LANES * spacing + GEOMETRY_ARRAYS * longest);
  if (!values) pool->refused_bytes = scratch.refused_bytes;
  for (LocalIndex batch = 0; metrics && store && values && batch < batch_count(mesh); batch++) {
    unsigned forms[3][3] = {0};
    evaluate_batch(mesh, basis, kind, batch, values + LANES * spacing, values, forms);
    Metric *metric = &metrics[batch];
    *metric = lay_out(basis, kind, forms);
    metric->values = store;
    for (int entry = 0; entry < batch_width(mesh, batch) * dimension * dimension; entry++) {
      const int a = entry / dimension % dimension, b = entry % dimension;
      if (metric_holds(metric->shape, a, b) && (a <= b || !metric->symmetric))
        pack(metric, basis, entry / dimension / dimension, values + (size_t)entry * count,
             store + metric_place(dimension, metric->symmetric, a, b));
    }
    store += metric->size;
  }
  pool_free(&scratch);
  return pool->refused_bytes > 0 ? NULL : metrics;
}

// The lead is one batch, unless that would crowd the cache.
void metric_expect(const Metric *metrics, const Batches *batches, LocalIndex batch) {
  const Metric *metric = &metrics[batch];
  const size_t lead = metric->size < LONGEST_LEAD ? metric->size : LONGEST_LEAD;
  batch_expect(batches, batch, metric->values + lead, metric->size * sizeof(Lanes));
}

// out += factor * weights * entry * in, where no `in` stands for ones.
static void add_entry(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                      int column, double factor, const double *in, double *out) {
  const Metric *metric = &metrics[element / LANES];
  if (!metric_holds(metric->shape, row, column)) return;
  const int place = metric_place(basis->dimension, metric->symmetric, row, column);
  for (int k = 0, at = 0; k < points_along(basis, 2); k++)
    for (int j = 0; j < basis->axis_points; j++) {
      const Lanes *entry = metric_on_row(metric, k, j) + place;
      for (int i = 0; i < basis->axis_points; i++, at++, entry += metric->strides[0])
        out[at] += factor * basis->weights[at] * (*entry)[element % LANES] * (in ? in[at] : 1);
    }
}

void metric_weighted_entry(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                           int column, double *values) {
  vector_zero(basis->point_count, values);
  add_entry(metrics, basis, element, row, column, 1, NULL, values);
}

void metric_apply_row(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                      double factor, const double *in, double *out) {
  vector_zero(basis->point_count, out);
  for (int b = 0; b < basis->dimension; b++)
    add_entry(metrics, basis, element, row, b, factor, in + b * basis->point_count, out);
}
