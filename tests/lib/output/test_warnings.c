#include <math.h>

#include "lib/output/warnings.h"
#include "support/support.h"

// Over 100,000 steps back from t = 1000.
static bool warns_of(double (*norm)(double elapsed)) {
  Warnings warnings = {.log = &(Log){0}};
  for (int step = 1; step <= 100000; step++)
    warnings_see_adjoint(&warnings, 1000 - step / 100.0, norm(step / 100.0));
  return warnings.said_growth;
}

static double chaotic(double t) {
  return exp(0.02 * t + sin(t) + 0.5 * sin(0.13 * t));
}

static double decaying_at_first(double t) {
  return exp(-t) + 1e-9 * exp(0.01 * t);
}

static double decaying(double t) {
  return exp(-t);
}

static double transient(double t) {
  return 1 + 1000 * t * exp(-t);
}

static double linear(double t) {
  return t;
}

static double quadratic(double t) {
  return t * t;
}

static void exponential_growth_is_seen(void **state) {
  (void)state;
  assert_true(warns_of(chaotic));
  assert_true(warns_of(decaying_at_first));
}

static void other_histories_pass(void **state) {
  (void)state;
  assert_false(warns_of(decaying));
  assert_false(warns_of(transient));
  assert_false(warns_of(linear));
  assert_false(warns_of(quadratic));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(exponential_growth_is_seen),
                                     cmocka_unit_test(other_histories_pass)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
