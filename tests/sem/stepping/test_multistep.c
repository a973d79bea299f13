// The weights of BDFk/EXTk, for fixed and for variable steps.
#include <math.h>

#include "sem/stepping/multistep.h"
#include "support/support.h"

static void fixed_steps_have_the_textbook_weights(void **state) {
  (void)state;
  static const struct {
    int order, step;
    double beta, velocity[LEVELS], forcing[LEVELS], pressure;
  } ROWS[] = {
      {3, 0, 1, {1}, {1}, 1},
      {1, 1, 1, {1}, {1.5, -0.5}, 1},
      {1, 2, 1, {1}, {23. / 12, -4. / 3, 5. / 12}, 1},
      {3, 1, 1.5, {2, -0.5}, {2, -1}, 1},
      {2, 9, 1.5, {2, -0.5}, {8. / 3, -7. / 3, 2. / 3}, 1},
      {3, 2, 11. / 6, {3, -1.5, 1. / 3}, {3, -3, 1}, 2},
  };
  for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
    const StepWeights weights =
        multistep_weights(&(Clock){ROWS[i].step, 0, {1, 1, 1}}, ROWS[i].order);
    assert_near(weights.beta, ROWS[i].beta, 1e-14);
    assert_near(weights.pressure[0], ROWS[i].pressure, 1e-14);
    assert_near(weights.pressure[1], 1 - ROWS[i].pressure, 1e-14);
    for (int j = 0; j < LEVELS; j++) {
      assert_near(weights.velocity[j], ROWS[i].velocity[j], 1e-14);
      assert_near(weights.forcing[j], ROWS[i].forcing[j], 1e-14);
    }
  }
}

// u = t^order solves du/dt = f(t) exactly; at order 1, so does a cubic.
static void variable_steps_are_exact_for_polynomials(void **state) {
  (void)state;
  const double times[LEVELS] = {2, 1.9, 1.65};
  for (int order = 1; order <= 3; order++) {
    const StepWeights weights = multistep_weights(&(Clock){5, 2, {0.3, 0.1, 0.25}}, order);
    const int degree = order == 1 ? 3 : order;
    double right_side = 0;
    for (int j = 0; j < LEVELS; j++)
      right_side += weights.velocity[j] * pow(times[j], degree) +
                    weights.forcing[j] * degree * pow(times[j], degree - 1);
    assert_near(right_side / weights.beta, pow(2.3, degree), 1e-12);
    assert_near(weights.pressure[0] * times[0] + weights.pressure[1] * times[1],
                order == 3 ? 2.3 : 2, 1e-13);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(fixed_steps_have_the_textbook_weights),
                                     cmocka_unit_test(variable_steps_are_exact_for_polynomials)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
