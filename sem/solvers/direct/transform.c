// A folded line has the sums in the places of the lower points, then the unpaired points, and then
// the differences. With the axis fastest a batch is [line][row], and the modes' matrix is a
// product's left factor. Otherwise it is [row][line], and the matrix is the right one.
#include "sem/solvers/direct/transform.h"

#include "base/vector.h"

enum { BATCH = 72 };

static int lines_in_group(const Transform *transform) {
  return transform->inner == 1 ? transform->outer : transform->inner;
}

static void plan_half(Transform *transform, Pool *pool, bool odd) {
  const Modes *modes = transform->modes;
  const int even_rows = modes->rows - modes->pairs, inner = transform->inner;
  const int rows = odd ? modes->pairs : even_rows;
  const int count = odd ? modes->count - modes->even_count : modes->even_count;
  TransformHalf *half = &transform->halves[odd];
  double *by_mode = pool_doubles(pool, (size_t)rows * count),
         *by_row = pool_doubles(pool, (size_t)rows * count);
  *half = (TransformHalf){.first_row = odd * even_rows,
                          .first_mode = odd * modes->even_count,
                          .analysis = inner == 1 ? by_row : by_mode,
                          .synthesis = inner == 1 ? by_mode : by_row};
  for (size_t mode = 0; by_mode && by_row && mode < (size_t)count; mode++)
    for (size_t row = 0; row < (size_t)rows; row++)
      by_mode[mode * rows + row] = by_row[row * count + mode] =
          modes->vectors[(half->first_mode + mode) * modes->rows + odd * modes->first_paired + row];
  for (int last = 0; last < 2; last++) {
    const int lines = last ? lines_in_group(transform) % BATCH : BATCH;
    half->to_modes[last] = product_plan(
        inner == 1 ? (Product){count, lines, rows, count, modes->rows, modes->count, false, NULL}
                   : (Product){lines, count, rows, BATCH, rows, inner, false, NULL});
    half->to_points[last] = product_plan(
        inner == 1 ? (Product){rows, lines, count, rows, modes->count, modes->rows, false, NULL}
                   : (Product){lines, rows, count, inner, count, BATCH, false, NULL});
  }
}

Transform transform_plan(Pool *pool, const Modes *modes, int outer, int inner) {
  Transform transform = {modes, outer, inner,
                         .folded = pool_doubles(pool, (size_t)BATCH * modes->rows)};
  plan_half(&transform, pool, false);
  plan_half(&transform, pool, true);
  return transform;
}

// Where the parts of a line are: the lower points run up from `low`, and their images down from the
// end.
typedef struct {
  int rows, low, pairs, middle, differences;
} Layout;

static Layout layout_of(const Modes *modes) {
  return (Layout){modes->rows, modes->first_paired, modes->pairs,
                  modes->first_paired + modes->pairs, modes->rows - modes->pairs};
}

static void fold_lines(Layout at, int lines, const double *restrict in, double *restrict out) {
  for (int line = 0; line < lines; line++, in += at.rows, out += at.rows) {
    out[0] = in[0];
#pragma omp simd
    for (int i = 0; i < at.pairs; i++) {
      out[at.low + i] = in[at.low + i] + in[at.rows - 1 - i];
      out[at.differences + i] = in[at.low + i] - in[at.rows - 1 - i];
    }
    for (int i = at.middle; i < at.differences; i++) out[i] = in[i];
  }
}

static void unfold_lines(Layout at, int lines, const double *restrict in, double *restrict out) {
  for (int line = 0; line < lines; line++, in += at.rows, out += at.rows) {
    out[0] = in[0];
#pragma omp simd
    for (int i = 0; i < at.pairs; i++) {
      out[at.low + i] = in[at.low + i] + in[at.differences + i];
      out[at.rows - 1 - i] = in[at.low + i] - in[at.differences + i];
    }
    for (int i = at.middle; i < at.differences; i++) out[i] = in[i];
  }
}

static void butterfly(int count, const double *restrict a, const double *restrict b,
                      double *restrict sum, double *restrict difference) {
  for (int i = 0; i < count; i++) {
    sum[i] = a[i] + b[i];
    difference[i] = a[i] - b[i];
  }
}

static void fold_rows(Layout at, int lines, size_t inner, const double *in, double *out) {
  for (int row = 0; row < at.differences; row++)
    if (row < at.low || row >= at.middle)
      vector_copy(lines, in + row * inner, out + row * BATCH);
    else
      butterfly(lines, in + row * inner, in + (at.rows - 1 - row + at.low) * inner,
                out + row * BATCH, out + (at.differences + row - at.low) * BATCH);
}

static void unfold_rows(Layout at, int lines, size_t inner, const double *in, double *out) {
  for (int row = 0; row < at.differences; row++)
    if (row < at.low || row >= at.middle)
      vector_copy(lines, in + row * BATCH, out + row * inner);
    else
      butterfly(lines, in + row * BATCH, in + (at.differences + row - at.low) * BATCH,
                out + row * inner, out + (at.rows - 1 - row + at.low) * inner);
}

static void batch_to_modes(const Transform *transform, int lines, const double *in, double *out) {
  const size_t inner = transform->inner;
  double *folded = transform->folded;
  if (inner == 1)
    fold_lines(layout_of(transform->modes), lines, in, folded);
  else
    fold_rows(layout_of(transform->modes), lines, inner, in, folded);
  for (const TransformHalf *half = transform->halves; half < transform->halves + 2; half++) {
    const Product *product = &half->to_modes[lines < BATCH];
    if (inner == 1)
      product_apply(product, half->analysis, folded + half->first_row, out + half->first_mode);
    else
      product_apply(product, folded + half->first_row * BATCH, half->analysis,
                    out + half->first_mode * inner);
  }
}

static void batch_to_points(const Transform *transform, int lines, const double *in, double *out) {
  const size_t inner = transform->inner;
  double *folded = transform->folded;
  for (const TransformHalf *half = transform->halves; half < transform->halves + 2; half++) {
    const Product *product = &half->to_points[lines < BATCH];
    if (inner == 1)
      product_apply(product, half->synthesis, in + half->first_mode, folded + half->first_row);
    else
      product_apply(product, in + half->first_mode * inner, half->synthesis,
                    folded + half->first_row * BATCH);
  }
  if (inner == 1)
    unfold_lines(layout_of(transform->modes), lines, folded, out);
  else
    unfold_rows(layout_of(transform->modes), lines, inner, folded, out);
}

static void in_batches(const Transform *transform, bool to_modes, const double *in, double *out) {
  const size_t rows = transform->modes->rows, count = transform->modes->count,
               inner = transform->inner;
  const size_t from = to_modes ? rows : count, to = to_modes ? count : rows;
  const int lines = lines_in_group(transform), groups = inner == 1 ? 1 : transform->outer;
  for (int group = 0; group < groups; group++, in += from * inner, out += to * inner)
    for (int first = 0; first < lines; first += BATCH)
      (to_modes ? batch_to_modes : batch_to_points)(
          transform, lines - first < BATCH ? lines - first : BATCH,
          in + first * (inner == 1 ? from : 1), out + first * (inner == 1 ? to : 1));
}

void transform_to_modes(const Transform *transform, const double *points, double *amplitudes) {
  in_batches(transform, true, points, amplitudes);
}

void transform_to_points(const Transform *transform, const double *amplitudes, double *points) {
  in_batches(transform, false, amplitudes, points);
}
