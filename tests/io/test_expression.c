#include <math.h>
#include <string.h>

#include "io/expression.h"
#include "support/support.h"

static void follows_the_usual_notation(void **state) {
  (void)state;
  const Scope scope = {2, (const char *[]){"x", "lidSpeed"}, (double[]){0.5, 3}};
  const struct {
    const char *text;
    double value;
  } cases[] = {{"pi", M_PI},
               {"2**3**2", 512},
               {"-x^2", -0.25},
               {"2^-1", 0.5},
               {"1d-3", 0.001},
               {"1.5D+2", 150},
               {"1/100", 0.01},
               {"LIDSPEED * Sin (PI*X)", 3},
               {"x <= 0.5 && x != 0 ? 7 : 8", 7},
               {"x == 1 || x >= 2", 0},
               {"0.2 < x < 0.8", 1},
               {"0.6 < x < 0.8", 0},
               {"0 < x < 0.4 || 0 < x <= 0.5 < 0.4", 0},
               {"2 * (2 >= min(x, 1) + 1 > 1) + (0 < 2 * (0.2 < x < 0.8) < 3)", 3},
               {"(0 < x) < 1", 0},
               {"0 < (x < 1)", 1},
               {"max(x < 0, x > 0) * (x < 1) * (x > 1 ? x < 2 : x < 3)", 1},
               {"0.5 && 1", 1},
               {"0 || -0.5", 1},
               {"1 || x && 0", 1},
               {"0 && 1 < 2 || 0 ? 3 : 4", 4},
               {"max(1, lidSpeed, 2) + min(x, 1)", 3.5},
               {"floor(2.5) + ceil(2.5) + mod(7, 4) + pow(2, 3)", 16},
               {"log(lidSpeed)", log(3)},
               {"erf(x) - erfc(x)", erf(0.5) - erfc(0.5)},
               {"asinh(-1e9)", asinh(-1e9)}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    Expression *expression = NULL;
    assert_succeeds(expression_create(cases[i].text, &scope, &expression, &error), &error);
    assert_near(expression_evaluate(expression), cases[i].value, 1e-15 * fabs(cases[i].value));
    expression_destroy(&expression);
  }
}

static void reads_its_scope_when_evaluated(void **state) {
  (void)state;
  const Scope scope = {2, (const char *[]){"t", "a1d2"}, (double[]){0, 3}};
  Error error;
  Expression *expression = NULL;
  assert_succeeds(expression_create("a1d2*tan(pi/4)", &scope, &expression, &error), &error);
  assert_false(expression_uses(expression, 0));
  assert_true(expression_uses(expression, 1));
  scope.values[1] = 5;
  assert_near(expression_evaluate(expression), 5, 1e-14);
  expression_destroy(&expression);
  assert_null(expression);
}

static void refuses_with_the_cause(void **state) {
  (void)state;
  const Scope scope = {2, (const char *[]){"x", "lidSpeed"}, (double[]){0.5, 3}};
  char long_sum[4002] = "1";
  for (size_t i = 1; i + 2 < sizeof long_sum; i++) long_sum[i] = i % 2 ? '+' : '1';
  long_sum[4000] = '1';
  const char *const cases[][2] = {
      {"x=3", "an expression cannot assign with '='; compare with '=='"},
      {"1,5", "'1,5' is not one number; write decimals with a point, not a comma"},
      {"lidSped", "unknown name 'lidSped'; did you mean 'lidSpeed'?"},
      {"sqtr(x)", "unknown name 'sqtr'; did you mean 'sqrt'?"},
      {"2\xC3\x97x", "unexpected character '\xC3\x97'"},
      {"1 & x", "unexpected character '&'"},
      {"", "a value is missing"},
      {"2*(1,5)", "cannot read '2*(1,5)': "},
      {"sin(x", "cannot read 'sin(x': "},
      {"2x", "cannot read '2x': "},
      {"1 000", "cannot read '1 000': "},
      {long_sum, "an expression has more than 4000 characters"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    Expression *expression = NULL;
    assert_false(expression_create(cases[i][0], &scope, &expression, &error));
    assert_null(expression);
    assert_int_equal(error.kind, ERROR_INPUT);
    error.message[strlen(cases[i][1])] = '\0'; // what follows is muparser's
    assert_string_equal(error.message, cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(follows_the_usual_notation),
                                     cmocka_unit_test(reads_its_scope_when_evaluated),
                                     cmocka_unit_test(refuses_with_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
