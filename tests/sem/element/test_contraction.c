// Every kernel behind a contraction, against the sum that defines it.
#include <math.h>

#include "sem/element/contraction.h"
#include "support/support.h"

static double *fill(Pool *pool, int count, double seed) {
  double *values = pool_doubles(pool, count);
  for (int i = 0; i < count; i++) values[i] = sin(seed + (double)i * i);
  return values;
}

// `image` is the factor between the matrix and its mirror image, or zero for no likeness.
static void check(ContractionShape shape, int image, bool adds) {
  Pool pool = {0};
  const int size = shape.to * shape.from, results = shape.outer * shape.to * shape.inner;
  double *matrix = fill(&pool, size, 1), *out = fill(&pool, results, 2);
  const double *before = fill(&pool, results, 2);
  const double *in = fill(&pool, shape.outer * shape.from * shape.inner, 3);
  for (int i = 0; image && 2 * i < size; i++) {
    matrix[i] += image * matrix[size - 1 - i];
    matrix[size - 1 - i] = image * matrix[i];
  }
  const Contraction contraction = contraction_plan(&pool, shape, matrix, false, adds);
  contraction_apply(&contraction, in, out);
  for (int at = 0; at < results; at++) {
    const int i = at % shape.inner, t = at / shape.inner % shape.to;
    const int o = at / shape.inner / shape.to;
    double sum = adds ? before[at] : 0;
    for (int f = 0; f < shape.from; f++)
      sum += matrix[t * shape.from + f] * in[(o * shape.from + f) * shape.inner + i];
    assert_near(out[at], sum, 1e-13);
  }
  pool_free(&pool);
}

static void contractions_equal_their_sums(void **state) {
  (void)state;
  const int inners[] = {1, 3, 8, 11}; // with a vector's worth of lines, and with some left over
  for (int from = 2; from <= 22; from++) {
    const int tos[] = {from - 1, from, from + 1, from / 2, 3 * from / 2};
    for (int choice = 0; choice < 5 * 4; choice++)
      for (int image = -1; image <= 1; image++) {
        const ContractionShape shape = {2, from, tos[choice / 4], inners[choice % 4]};
        check(shape, image, false);
        check(shape, image, true);
      }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(contractions_equal_their_sums)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
