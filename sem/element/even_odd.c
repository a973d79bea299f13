// The shorter of a contraction's two lines stays in registers while the longer one streams past.
// There it is folded: the even and the odd part of each pair, and last any middle entry. Registers
// cannot be indexed, so the compiler makes a copy of the kernels for each short length.
#include "sem/element/even_odd.h"

#include <math.h>

#include "sem/element/lanes.h"

enum { SHORTEST = 5, LONGEST = 20 }; // short lines; below these a plain product is faster

// A library that chooses its instructions as it runs beats this kernel built for old ones.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
enum { TUNED = true };
#else
enum { TUNED = false };
#endif

static bool spreads(ContractionShape shape) {
  return shape.from <= shape.to;
}

static bool is_mirrored(int size, const double *matrix, double sign) {
  double largest = 0, gap = 0;
  for (int i = 0; i < size; i++) {
    largest = fmax(largest, fabs(matrix[i]));
    gap = fmax(gap, fabs(matrix[i] - sign * matrix[size - 1 - i]));
  }
  return gap <= 1e-14 * largest;
}

// For each pair of the long line, the factors of the folded short one, each filling a vector.
static void fold_matrix(ContractionShape shape, const double *matrix, bool odd, Lanes *factors) {
  const int shorter = spreads(shape) ? shape.from : shape.to;
  for (int pair = 0; 2 * pair < shape.from + shape.to - shorter; pair++)
    for (int part = 0; part < shorter; part++) {
      const int t = spreads(shape) ? pair : part / 2, f = spreads(shape) ? part / 2 : pair;
      const double *row = matrix + t * shape.from, near = row[f], far = row[shape.from - 1 - f];
      const bool of_difference = part % 2 != (odd && !spreads(shape));
      const bool met_twice = !spreads(shape) && 2 * f + 1 == shape.from;
      *factors++ = (Lanes){0} + (of_difference ? near - far : near + far) / (met_twice ? 4 : 2);
    }
}

EvenOdd even_odd_plan(Pool *pool, ContractionShape shape, const double *matrix, bool adds) {
  const int size = shape.to * shape.from, shorter = spreads(shape) ? shape.from : shape.to;
  EvenOdd even_odd = {shape, !is_mirrored(size, matrix, 1), adds, NULL};
  if (!TUNED || shape.inner < LANES || shorter < SHORTEST || shorter > LONGEST ||
      !is_mirrored(size, matrix, even_odd.odd ? -1 : 1))
    return even_odd;
  Lanes *factors = pool_take(pool, (size + shorter) / 2, sizeof *factors);
  if (factors) fold_matrix(shape, matrix, even_odd.odd, factors);
  even_odd.factors = factors;
  return even_odd;
}

// A vector of lines.
typedef struct {
  int from, to;
  ptrdiff_t stride;
  bool odd, adds;
  const Lanes *factors;
  const Lanes *fresh; // 1 in a lane that no earlier vector covered, else 0
} Lines;

// The two places may be one.
SPECIALIZED void put(Lines lines, double *low, double *high, Lanes at_low, Lanes at_high) {
  if (lines.adds) {
    at_low = *(Lanes *)low + *lines.fresh * at_low;
    at_high = *(Lanes *)high + *lines.fresh * at_high;
  }
  *(Lanes *)low = at_low;
  *(Lanes *)high = at_high;
}

SPECIALIZED void spread(Lines lines, int from, const double *near, double *low) {
  const ptrdiff_t stride = lines.stride;
  const double *far = near + (from - 1) * stride;
  Lanes folded[LONGEST];
#pragma GCC unroll 20
  for (int f = 0; f + 1 < from; f += 2, near += stride, far -= stride) {
    folded[f] = *(const Lanes *)near + *(const Lanes *)far;
    folded[f + 1] = *(const Lanes *)near - *(const Lanes *)far;
  }
  if (from % 2) folded[from - 1] = *(const Lanes *)near;
  const Lanes *row = lines.factors;
  for (double *high = low + (lines.to - 1) * stride; low <= high; low += stride, high -= stride) {
    Lanes parts[2] = {row[0] * folded[0], row[1] * folded[1]};
#pragma GCC unroll 20
    for (int f = 2; f < from; f++) parts[f % 2] += row[f] * folded[f];
    put(lines, low, high, parts[0] + parts[1],
        lines.odd ? parts[1] - parts[0] : parts[0] - parts[1]);
    row += from;
  }
}

SPECIALIZED void collect(Lines lines, int to, const double *near, double *low) {
  const ptrdiff_t stride = lines.stride;
  Lanes folded[LONGEST];
#pragma GCC unroll 20
  for (int t = 0; t < to; t++) folded[t] = (Lanes){0};
  const Lanes *column = lines.factors;
  for (const double *far = near + (lines.from - 1) * stride; near <= far;
       near += stride, far -= stride) {
    const Lanes a = *(const Lanes *)near, b = *(const Lanes *)far;
    const Lanes parts[2] = {lines.odd ? a - b : a + b, lines.odd ? a + b : a - b};
#pragma GCC unroll 20
    for (int t = 0; t < to; t++) folded[t] += column[t] * parts[t % 2];
    column += to;
  }
  double *high = low + (to - 1) * stride;
#pragma GCC unroll 20
  for (int t = 0; t + 1 < to; t += 2, low += stride, high -= stride)
    put(lines, low, high, folded[t] + folded[t + 1], folded[t] - folded[t + 1]);
  if (to % 2) put(lines, low, low, folded[to - 1], folded[to - 1]);
}

// Where the vectors do not divide the lines, the last one overlaps the one before.
SPECIALIZED void sweep(const EvenOdd *even_odd, int shorter, bool odd, bool adds, const double *in,
                       double *out) {
  const ContractionShape shape = even_odd->shape;
  const ptrdiff_t inner = shape.inner;
  Lanes fresh[2];
  for (int lane = 0; lane < LANES; lane++) {
    fresh[0][lane] = 1;
    fresh[1][lane] = lane >= LANES - inner % LANES;
  }
  Lines lines = {shape.from, shape.to, inner, odd, adds, even_odd->factors, NULL};
  for (int o = 0; o < shape.outer; o++, in += shape.from * inner, out += shape.to * inner)
    for (ptrdiff_t next = 0; next < inner; next += LANES) {
      const ptrdiff_t first = next + LANES > inner ? inner - LANES : next;
      lines.fresh = &fresh[first < next];
      if (spreads(shape))
        spread(lines, shorter, in + first, out + first);
      else
        collect(lines, shorter, in + first, out + first);
    }
}

SPECIALIZED void apply(const EvenOdd *even_odd, int shorter, const double *in, double *out) {
  if (even_odd->adds)
    sweep(even_odd, shorter, even_odd->odd, true, in, out);
  else if (even_odd->odd)
    sweep(even_odd, shorter, true, false, in, out);
  else
    sweep(even_odd, shorter, false, false, in, out);
}

#define LENGTH(n)                                                                                  \
  case n:                                                                                          \
    apply(even_odd, n, in, out);                                                                   \
    break

void even_odd_apply(const EvenOdd *even_odd, const double *in, double *out) {
  switch (spreads(even_odd->shape) ? even_odd->shape.from : even_odd->shape.to) {
    // clang-format off
    LENGTH(5);  LENGTH(6);  LENGTH(7);  LENGTH(8);  LENGTH(9);  LENGTH(10); LENGTH(11); LENGTH(12);
    LENGTH(13); LENGTH(14); LENGTH(15); LENGTH(16); LENGTH(17); LENGTH(18); LENGTH(19); LENGTH(20);
    // clang-format on
  }
}
