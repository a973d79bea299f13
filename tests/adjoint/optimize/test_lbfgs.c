// The optimizer, on functions of two numbers.
#include <math.h>
#include <string.h>

#include "adjoint/optimize/lbfgs.h"
#include "support/support.h"

// Rosenbrock's valley from (-1.2, 1), in any units. Above its ceiling it has no value.
typedef struct {
  double units[2], worth, ceiling;
  double ripple; // in the value, and not in the gradient
  int setbacks;
  bool fails;
} Valley;

static const size_t STARTS[] = {0, 1, 2};
static const double START[] = {-1.2, 1};

static double dot(void *context, int block, const double *a, const double *b) {
  (void)context, (void)block;
  return *a * *b;
}

static bool evaluate(void *context, const double *point, double bound, double *value,
                     double *gradient, Error *error) {
  Valley *valley = context;
  if (valley->fails) return error_set(error, ERROR_RUN, "broken");
  const double x = START[0] + point[0] / valley->units[0];
  const double y = START[1] + point[1] / valley->units[1], rise = y - x * x;
  valley->setbacks += y > valley->ceiling;
  *value = y > valley->ceiling ? INFINITY : valley->worth * (100 * rise * rise + (1 - x) * (1 - x));
  *value += valley->ripple * (100 + sin(1e3 * x));
  const double given = *value <= bound ? valley->worth : NAN;
  gradient[0] = given * (-400 * x * rise - 2 * (1 - x)) / valley->units[0];
  gradient[1] = given * 200 * rise / valley->units[1];
  return true;
}

static Lbfgs create(Pool *pool, Valley *valley) {
  Lbfgs lbfgs;
  lbfgs_init(&lbfgs, pool,
             (LbfgsProblem){.block_count = 2,
                            .starts = STARTS,
                            .dot = dot,
                            .evaluate = evaluate,
                            .context = valley,
                            .noise = valley->ripple > 0 ? 0.03 : 0});
  assert_non_null(lbfgs.state);
  lbfgs.lengths[0] = lbfgs.lengths[1] = 1;
  return lbfgs;
}

static void descend(Lbfgs *lbfgs, int64_t iterations) {
  Error error = {0};
  const LbfgsProgress *progress = lbfgs->progress;
  if (progress->evaluations == 0) assert_succeeds(lbfgs_start(lbfgs, &error), &error);
  while (progress->iteration < iterations && !progress->stalled && lbfgs_reduction(lbfgs) > 1e-12) {
    const double before = progress->value;
    assert_succeeds(lbfgs_iterate(lbfgs, &error), &error);
    assert_true(progress->stalled || progress->value < before);
  }
}

static void assert_solved(Valley *valley, int iterations) {
  Pool pool = {0};
  Lbfgs lbfgs = create(&pool, valley);
  descend(&lbfgs, iterations);
  for (int i = 0; i < 2; i++) assert_near(START[i] + lbfgs.point[i] / valley->units[i], 1, 1e-8);
  pool_free(&pool);
}

static void units_do_not_matter(void **state) {
  (void)state;
  assert_solved(&(Valley){.units = {1, 1}, .worth = 1, .ceiling = INFINITY}, 60);
  assert_solved(&(Valley){.units = {1e-2, 1e6}, .worth = 1e-20, .ceiling = INFINITY}, 60);
  assert_solved(&(Valley){.units = {1e4, 1e-5}, .worth = 1e20, .ceiling = INFINITY}, 60);
}

static void a_step_without_a_value_is_shortened(void **state) {
  (void)state;
  Valley valley = {.units = {1, 1}, .worth = 1, .ceiling = 1.2};
  assert_solved(&valley, 100); // it creeps along the ceiling for a while
  assert_true(valley.setbacks > 0);
}

static void slopes_decide_within_the_noise(void **state) {
  (void)state;
  Pool pool = {0};
  Error error = {0};
  Valley valley = {.units = {1, 1}, .worth = 1, .ceiling = INFINITY, .ripple = 0.1};
  Lbfgs lbfgs = create(&pool, &valley);
  assert_succeeds(lbfgs_start(&lbfgs, &error), &error);
  for (int i = 0; i < 100 && lbfgs_reduction(&lbfgs) > 1e-12; i++)
    assert_succeeds(lbfgs_iterate(&lbfgs, &error), &error);
  for (int i = 0; i < 2; i++) assert_near(START[i] + lbfgs.point[i], 1, 1e-8);
  pool_free(&pool);
}

static void the_state_is_all_that_goes_on(void **state) {
  (void)state;
  Pool pool = {0};
  Valley valley = {.units = {1, 1}, .worth = 1, .ceiling = INFINITY};
  Lbfgs first = create(&pool, &valley), second = create(&pool, &valley);
  descend(&first, LBFGS_PAIRS + 3);
  memcpy(second.state, first.state, first.state_words * sizeof(double));
  descend(&first, 25);
  descend(&second, 25);
  assert_memory_equal(first.state, second.state, first.state_words * sizeof(double));
  pool_free(&pool);
}

static void a_failure_ends_the_search(void **state) {
  (void)state;
  Pool pool = {0};
  Error error = {0};
  Valley valley = {.units = {1, 1}, .worth = 1, .ceiling = INFINITY};
  Lbfgs lbfgs = create(&pool, &valley);
  descend(&lbfgs, 2);
  valley.fails = true;
  assert_false(lbfgs_iterate(&lbfgs, &error));
  assert_string_equal(error.message, "broken");
  pool_free(&pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(units_do_not_matter), cmocka_unit_test(a_step_without_a_value_is_shortened),
      cmocka_unit_test(slopes_decide_within_the_noise),
      cmocka_unit_test(the_state_is_all_that_goes_on), cmocka_unit_test(a_failure_ends_the_search)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
