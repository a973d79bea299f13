#include "sem/space/metric.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/lattice.h"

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

// What an entry is like on an element: bit a is set if it varies along axis a.
enum { PRESENT = 8 };

static const Lanes ZERO = {0};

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
  if (largest_magnitude(basis->point_count, values) <= noise) {
    vector_zero(basis->point_count, values);
    return 0;
  }
  unsigned form = PRESENT;
  for (int axis = basis->dimension - 1; axis >= 0; axis--)
    form |= (unsigned)!level(basis, axis, noise, values) << axis;
  return form;
}

// Takes from the store. The elements' values are `spacing` apart.
static MetricEntry pack(const Basis *basis, unsigned form, int width, const double *values,
                        size_t spacing, Lanes **store) {
  if (!form) return (MetricEntry){&ZERO, {0}};
  MetricEntry entry = {*store, {0}};
  int extents[3];
  for (int axis = 0, size = 1; axis < 3; size *= extents[axis++]) {
    extents[axis] = form >> axis & 1 ? basis->axis_points : 1;
    entry.strides[axis] = form >> axis & 1 ? size : 0;
  }
  const int length = basis->axis_points;
  for (int k = 0; k < extents[2]; k++)
    for (int j = 0; j < extents[1]; j++)
      for (int i = 0; i < extents[0]; i++, ++*store)
        for (int lane = 0; lane < width; lane++)
          (**store)[lane] = values[lane * spacing + (k * length + j) * length + i];
  *store += form != PRESENT; // or the entries of a point may all fall in one set of the cache
  return entry;
}

// Gives a batch's entries, [lane][a][b][point], and adds their forms up. `work` is geometry's.
static void evaluate_batch(const Mesh *mesh, const Basis *basis, MetricKind kind, LocalIndex batch,
                           double *work, double *row, unsigned forms[3][3]) {
  const int dimension = mesh->dimension, count = basis->point_count;
  for (int lane = 0; lane < batch_width(mesh, batch); lane++) {
    const Geometry geometry = geometry_evaluate(mesh, basis, batch * LANES + lane, work);
    for (int a = 0; a < dimension; a++, row += dimension * count) {
      evaluate_row(&geometry, kind, count, a, row);
      const double noise = ROUNDING * largest_magnitude(dimension * count, row);
      for (int b = 0; b < dimension; b++) forms[a][b] |= clean(basis, noise, row + b * count);
    }
  }
}

Metric *metric_create(Pool *pool, const Mesh *mesh, const Basis *basis, MetricKind kind) {
  if (!basis || pool->refused_bytes > 0) return NULL;
  const int dimension = mesh->dimension, count = basis->point_count;
  const size_t longest = count > basis->node_count ? count : basis->node_count;
  const size_t spacing = (size_t)dimension * dimension * count;
  const size_t most = mesh->element_positions ? spacing + 9 : (size_t)dimension;
  Metric *metrics = pool_take(pool, batch_count(mesh), sizeof *metrics);
  Lanes *store = pool_take(pool, most * batch_count(mesh), sizeof *store); // free until touched
  Pool scratch = {0};
  double *values = pool_doubles(&scratch, LANES * spacing + GEOMETRY_ARRAYS * longest);
  if (!values) pool->refused_bytes = scratch.refused_bytes;
  for (LocalIndex batch = 0; metrics && store && values && batch < batch_count(mesh); batch++) {
    unsigned forms[3][3] = {0};
    evaluate_batch(mesh, basis, kind, batch, values + LANES * spacing, values, forms);
    Metric *metric = &metrics[batch];
    metric->diagonal = true;
    for (int a = 0; a < dimension; a++)
      for (int b = 0; b < dimension; b++) {
        metric->entries[a][b] = kind == METRIC_STIFFNESS && b < a
                                    ? metric->entries[b][a]
                                    : pack(basis, forms[a][b], batch_width(mesh, batch),
                                           values + (a * dimension + b) * count, spacing, &store);
        if (metric->entries[a][b].values == &ZERO) continue;
        metric->rows[b] |= 1U << a;
        metric->diagonal &= a == b;
      }
  }
  pool_free(&scratch);
  return pool->refused_bytes > 0 ? NULL : metrics;
}

// out += factor * weights * entry * in, where no `in` stands for ones.
static void add_entry(const MetricEntry *entry, const Basis *basis, int lane, double factor,
                      const double *in, double *out) {
  for (int k = 0, at = 0; entry->values != &ZERO && k < points_along(basis, 2); k++)
    for (int j = 0; j < basis->axis_points; j++) {
      const Lanes *row = metric_entry_on_row(entry, k, j);
      for (int i = 0; i < basis->axis_points; i++, at++)
        out[at] +=
            factor * basis->weights[at] * row[i * entry->strides[0]][lane] * (in ? in[at] : 1);
    }
}

void metric_weighted_entry(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                           int column, double *values) {
  vector_zero(basis->point_count, values);
  add_entry(&metrics[element / LANES].entries[row][column], basis, element % LANES, 1, NULL,
            values);
}

void metric_apply_row(const Metric *metrics, const Basis *basis, LocalIndex element, int row,
                      double factor, const double *in, double *out) {
  vector_zero(basis->point_count, out);
  for (int b = 0; b < basis->dimension; b++)
    add_entry(&metrics[element / LANES].entries[row][b], basis, element % LANES, factor,
              in + b * basis->point_count, out);
}
