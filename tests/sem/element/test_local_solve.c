// Fast diagonalization in lanes against a plain version, which takes one mode at a time.
#include <math.h>

#include "sem/element/local_solve.h"
#include "support/support.h"

static void fill(Lanes *values, int count, double offset) {
  for (int i = 0; i < count; i++)
    for (int lane = 0; lane < LANES; lane++) values[i][lane] = 1.5 + sin(offset + i * i + 3 * lane);
}

// The entry of the Kronecker product of the axes' matrices.
static double entry(const LocalSolve *solve, bool to_modes, int row, int column, int lane) {
  const int n = solve->size;
  double product = 1;
  for (const LocalAxis *axis = solve->axes; axis < solve->axes + solve->dimension;
       axis++, row /= n, column /= n)
    product *= (to_modes ? axis->to_modes : axis->from_modes)[row % n * n + column % n][lane];
  return product;
}

static void add_mode(const LocalSolve *solve, int count, int mode, int lane, const Lanes *given,
                     Lanes *result) {
  double value = 0, amplitude = 0;
  for (int axis = 0, rest = mode; axis < solve->dimension; axis++, rest /= solve->size)
    value += solve->axes[axis].values[rest % solve->size][lane];
  for (int i = 0; i < count; i++) amplitude += entry(solve, true, mode, i, lane) * given[i][lane];
  for (int i = 0; value != 0 && i < count; i++)
    result[i][lane] += entry(solve, false, i, mode, lane) * amplitude / value;
}

// The second lane is singular.
static void compare(int dimension, int n) {
  Pool pool = {0};
  const int count = dimension == 3 ? n * n * n : n * n;
  const LocalSolve solve = local_solve_create(&pool, dimension, n);
  for (int axis = 0; axis < dimension; axis++) {
    fill(solve.axes[axis].to_modes, n * n, axis);
    fill(solve.axes[axis].from_modes, n * n, 3 + axis);
    fill(solve.axes[axis].values, n, 6 + axis);
    solve.axes[axis].values[0][1] = 0;
  }
  Lanes *data = pool_take(&pool, 3 * (size_t)count, sizeof(Lanes)), *wanted = data + count;
  fill(data, count, 9);
  for (int lane = 0; lane < LANES; lane++)
    for (int mode = 0; mode < count; mode++) add_mode(&solve, count, mode, lane, data, wanted);
  local_solve_apply(&solve, (LaneField){data, 1, count, n, (ptrdiff_t)n * n}, wanted + count, NULL);
  for (int i = 0; i < count; i++)
    for (int lane = 0; lane < LANES; lane++)
      assert_near(data[i][lane], wanted[i][lane], 1e-13 * wanted[i][lane]);
  pool_free(&pool);
}

static void at_sizes_that_blocks_divide_and_do_not(void **state) {
  (void)state;
  for (int n = 4; n <= 11; n++) compare(2, n);
  for (int n = 4; n <= 6; n++) compare(3, n);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(at_sizes_that_blocks_divide_and_do_not)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
