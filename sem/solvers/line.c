#include "sem/solvers/line.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>

#include "base/vector.h"

Line line_describe(int order, int elements, const double *edges, const BoundaryKind ends[2]) {
  return (Line){order,
                elements,
                elements * order + (ends[0] != BOUNDARY_PERIODIC),
                edges,
                {ends[0], ends[1]},
                rule_lobatto(order + 1),
                rule_gauss(order - 1),
                {0, 0}};
}

typedef struct {
  int size;
  double *stiffness, *mass;
} Pencil;

bool line_fixes(BoundaryKind end, ModesKind kind) {
  return boundary_fixes(end, 0, kind == MODES_NORMAL ? 0 : 1);
}

static bool end_is_fixed(const Line *line, int end, ModesKind kind) {
  return line_fixes(line->ends[end], kind);
}

int line_unknown_count(const Line *line, ModesKind kind) {
  if (kind == MODES_PRESSURE) return line->elements * line->gauss.count;
  return line->nodes - end_is_fixed(line, 0, kind) - end_is_fixed(line, 1, kind);
}

int line_unknown(const Line *line, ModesKind kind, int point) {
  if (kind == MODES_PRESSURE) return point;
  const int unknown = point % line->nodes - end_is_fixed(line, 0, kind);
  return unknown < line_unknown_count(line, kind) ? unknown : -1;
}

static double half_width(const Line *line, int element) {
  return (line->edges[element + 1] - line->edges[element]) / 2;
}

static double reference_stiffness(const Rule *rule, int i, int j) {
  double sum = 0;
  for (int q = 0; q < rule->count; q++)
    sum += rule->weights[q] * lagrange_slope(rule->count, rule->points, i, rule->points[q]) *
           lagrange_slope(rule->count, rule->points, j, rule->points[q]);
  return sum;
}

double line_end_column(const Line *line, int end, double *stiffness) {
  const int element = end * (line->elements - 1), node = end * line->order;
  const double half = half_width(line, element);
  vector_zero(line->nodes, stiffness);
  for (int i = 0; i <= line->order; i++)
    stiffness[element * line->order + i] = reference_stiffness(&line->lobatto, i, node) / half;
  return line->lobatto.weights[node] * half;
}

static void assemble_velocity(const Line *line, ModesKind kind, const Pencil *pencil) {
  const Rule *rule = &line->lobatto;
  for (int i = 0; i < rule->count; i++)
    for (int j = 0; j < rule->count; j++) {
      const double stiffness = reference_stiffness(rule, i, j);
      for (int element = 0; element < line->elements; element++) {
        const int row = line_unknown(line, kind, element * line->order + i);
        const int column = line_unknown(line, kind, element * line->order + j);
        if (row < 0 || column < 0) continue;
        const size_t at = (size_t)row * pencil->size + column;
        pencil->stiffness[at] += stiffness / half_width(line, element);
        if (i == j) pencil->mass[at] += rule->weights[i] * half_width(line, element);
      }
    }
  for (int end = 0; end < 2; end++)
    pencil->stiffness[end * ((size_t)pencil->size * pencil->size - 1)] += line->transfers[end];
}

// product = w M B^-1 w', where w is the weak derivative for the normal component and the weak
// interpolation for a tangential one.
static void assemble_pressure(const Line *line, ModesKind component, Pool *pool, double *product) {
  const Rule *lobatto = &line->lobatto, *gauss = &line->gauss;
  const int rows = line_unknown_count(line, MODES_PRESSURE),
            columns = line_unknown_count(line, component);
  double *weak = pool_doubles(pool, (size_t)rows * columns), *mass = pool_doubles(pool, columns);
  if (!weak || !mass) return;
  for (int j = 0; j < lobatto->count; j++) {
    double table[MAX_RULE_POINTS];
    for (int q = 0; q < gauss->count; q++)
      table[q] = gauss->weights[q] * (component == MODES_NORMAL ? lagrange_slope : lagrange_value)(
                                         lobatto->count, lobatto->points, j, gauss->points[q]);
    for (int element = 0; element < line->elements; element++) {
      const int column = line_unknown(line, component, element * line->order + j);
      if (column < 0) continue;
      const double half = half_width(line, element);
      mass[column] += lobatto->weights[j] * half;
      vector_add(gauss->count, component == MODES_NORMAL ? 1 : half, table,
                 weak + (size_t)column * rows + element * gauss->count);
    }
  }
  for (int column = 0; column < columns; column++)
    cblas_dscal(rows, 1 / sqrt(mass[column]), weak + (size_t)column * rows, 1);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, rows, columns, 1, weak, rows, 0, product,
              rows);
}

static bool solve(const Pencil *pencil, int first, int count, double *vectors, double *values,
                  Error *error) {
  const size_t size = pencil->size, corner = first * (size + 1);
  const int failure =
      LAPACKE_dsygvd(LAPACK_COL_MAJOR, 1, 'V', 'L', count, pencil->stiffness + corner, pencil->size,
                     pencil->mass + corner, pencil->size, values);
  for (size_t mode = 0; mode < (size_t)count; mode++)
    vector_copy(count, pencil->stiffness + corner + mode * size, vectors + mode * count);
  return !failure ||
         error_set(error, ERROR_RUN, "could not diagonalize an axis of %d points (LAPACK: %d)",
                   count, failure);
}

// Only the lower triangles hold. Check the pool after.
static Pencil assemble(const Line *line, ModesKind kind, Pool *pool) {
  const int size = line_unknown_count(line, kind);
  const Pencil pencil = {size, pool_doubles(pool, (size_t)size * size),
                         pool_doubles(pool, (size_t)size * size)};
  if (!pencil.stiffness || !pencil.mass) return pencil;
  if (kind == MODES_PRESSURE) {
    assemble_pressure(line, MODES_NORMAL, pool, pencil.stiffness);
    assemble_pressure(line, MODES_TANGENTIAL, pool, pencil.mass);
  } else {
    assemble_velocity(line, kind, &pencil);
  }
  return pencil;
}

static bool has_constant_mode(const Line *line, ModesKind kind) {
  return kind == MODES_PRESSURE && line->ends[0] != BOUNDARY_OUTFLOW &&
         line->ends[1] != BOUNDARY_OUTFLOW;
}

bool line_diagonalize(const Line *line, ModesKind kind, int first, int count, double *vectors,
                      double *values, Error *error) {
  Pool scratch = {0};
  const Pencil pencil = assemble(line, kind, &scratch);
  const bool solved =
      pool_check(&scratch, error) && solve(&pencil, first, count, vectors, values, error);
  if (count == pencil.size && has_constant_mode(line, kind)) values[0] = 0;
  pool_free(&scratch);
  return solved;
}

// part = functions whole functions', with scratch in the shape of the functions.
static void restrict_to_span(int size, int count, const double *functions, const double *whole,
                             double *scratch, double *part) {
  cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, size, count, 1, whole, size, functions, size, 0,
              scratch, size);
  cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, count, count, size, 1, functions, size,
              scratch, size, 0, part, count);
}

bool line_diagonalize_span(const Line *line, int count, const double *functions, double *vectors,
                           double *values, Error *error) {
  Pool scratch = {0};
  const Pencil whole = assemble(line, MODES_PRESSURE, &scratch);
  const Pencil part = {count, pool_doubles(&scratch, (size_t)count * count),
                       pool_doubles(&scratch, (size_t)count * count)};
  double *images = pool_doubles(&scratch, (size_t)count * whole.size);
  bool solved = pool_check(&scratch, error);
  if (solved) {
    restrict_to_span(whole.size, count, functions, whole.stiffness, images, part.stiffness);
    restrict_to_span(whole.size, count, functions, whole.mass, images, part.mass);
    solved = solve(&part, 0, count, vectors, values, error);
  }
  if (count == whole.size && has_constant_mode(line, MODES_PRESSURE)) values[0] = 0;
  pool_free(&scratch);
  return solved;
}

bool line_is_symmetric(const Line *line) {
  const double *edges = line->edges, low = edges[0], high = edges[line->elements];
  const double rounding = 4 * DBL_EPSILON * fmax(fabs(low), fabs(high));
  for (int i = 0; i <= line->elements; i++)
    if (fabs((edges[i] - low) - (high - edges[line->elements - i])) > rounding) return false;
  return line->transfers[0] == line->transfers[1] &&
         end_is_fixed(line, 0, MODES_NORMAL) == end_is_fixed(line, 1, MODES_NORMAL) &&
         end_is_fixed(line, 0, MODES_TANGENTIAL) == end_is_fixed(line, 1, MODES_TANGENTIAL);
}

// The even or the odd functions. Function j is 1 at unknown first + j, plus `sign` at its image.
typedef struct {
  int size, span; // the image of unknown u is (span - u) % size
  int first, count;
  double sign;
} Parity;

static int image(const Parity *parity, int unknown) {
  return (parity->span - unknown) % parity->size;
}

static double entry(const double *lower, size_t size, int i, int j) {
  return i < j ? lower[i * size + j] : lower[j * size + i];
}

static void fold(const Parity *parity, const double *whole, double *half) {
  const size_t size = parity->size;
  for (int i = parity->first; i < parity->first + parity->count; i++)
    for (int j = parity->first; j < parity->first + parity->count; j++)
      *half++ = entry(whole, size, i, j) + entry(whole, size, image(parity, i), image(parity, j)) +
                parity->sign * (entry(whole, size, i, image(parity, j)) +
                                entry(whole, size, image(parity, i), j));
}

static bool solve_half(const Parity *parity, const Pencil *whole, Pool *pool, double *vectors,
                       double *values, Error *error) {
  const size_t count = parity->count;
  const Pencil half = {parity->count, pool_doubles(pool, count * count),
                       pool_doubles(pool, count * count)};
  if (!pool_check(pool, error)) return false;
  fold(parity, whole->stiffness, half.stiffness);
  fold(parity, whole->mass, half.mass);
  if (!solve(&half, 0, half.size, half.mass, values, error)) return false;
  vector_zero(count * parity->size, vectors);
  for (size_t mode = 0; mode < count; mode++, vectors += parity->size)
    for (int j = 0; j < parity->count; j++) {
      vectors[parity->first + j] += half.mass[mode * count + j];
      vectors[image(parity, parity->first + j)] += parity->sign * half.mass[mode * count + j];
    }
  return true;
}

bool line_diagonalize_by_parity(const Line *line, ModesKind kind, int *even_count, double *vectors,
                                double *values, Error *error) {
  Pool scratch = {0};
  const Pencil pencil = assemble(line, kind, &scratch);
  // The two ends of a periodic line are one node, which is its own image.
  const int size = pencil.size, ring = kind != MODES_PRESSURE && line->ends[0] == BOUNDARY_PERIODIC;
  const Parity odd = {size, size - 1 + ring, ring, (size - ring) / 2, -1};
  const Parity even = {size, odd.span, 0, size - odd.count, 1};
  const bool solved = pool_check(&scratch, error) &&
                      solve_half(&even, &pencil, &scratch, vectors, values, error) &&
                      solve_half(&odd, &pencil, &scratch, vectors + (size_t)even.count * size,
                                 values + even.count, error);
  if (has_constant_mode(line, kind)) values[0] = 0;
  *even_count = even.count;
  pool_free(&scratch);
  return solved;
}
