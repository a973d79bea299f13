// Products of every small shape, and a large one, against the sums that define them.
#include <math.h>

#include "base/pool.h"
#include "sem/element/product.h"
#include "support/support.h"

static double *fill(Pool *pool, int count, double seed) {
  double *values = pool_doubles(pool, count);
  for (int i = 0; i < count; i++) values[i] = sin(seed + (double)i * i);
  return values;
}

// The columns lie apart, and what is between those of C must stay.
static void check(int m, int n, int k, bool adds) {
  Pool pool = {0};
  const Product product = product_plan((Product){m, n, k, m + 1, k + 2, m + 3, adds, NULL});
  const int size = product.c_stride * (n + 1);
  const double *a = fill(&pool, product.a_stride * k, 1), *b = fill(&pool, product.b_stride * n, 2);
  const double *before = fill(&pool, size, 3);
  double *c = fill(&pool, size, 3);
  product_apply(&product, a, b, c);
  for (int at = 0; at < size; at++) {
    const int i = at % product.c_stride, j = at / product.c_stride;
    const bool inside = i < m && j < n;
    double sum = inside && !adds ? 0 : before[at];
    for (int term = 0; inside && term < k; term++)
      sum += a[term * product.a_stride + i] * b[j * product.b_stride + term];
    assert_near(c[at], sum, 1e-13);
  }
  pool_free(&pool);
}

static void products_equal_their_sums(void **state) {
  (void)state;
  const int terms[] = {0, 1, 7, 128, 129};
  for (int m = 0; m <= 23; m++)
    for (int n = 0; n <= 9; n++)
      for (int choice = 0; choice < 5 * 2; choice++) check(m, n, terms[choice / 2], choice % 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(products_equal_their_sums)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
