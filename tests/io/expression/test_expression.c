#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/expression/expression.h"
#include "support/support.h"

// y is a column. The others are uniform, and a and b are active.
enum { Y, X, LID_SPEED, A, B, VARIABLES };
static const char *const NAMES[VARIABLES] = {"y", "x", "lidSpeed", "a", "b"};

typedef struct {
  Pool pool;
  Scope scope;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = calloc(1, sizeof *fixture);
  if (!fixture) return -1;
  fixture->scope = scope_create(&fixture->pool, VARIABLES, 1, NAMES);
  fixture->scope.values[X] = 0.5;
  fixture->scope.values[LID_SPEED] = 3;
  fixture->scope.values[B] = 2;
  fixture->scope.active[A] = fixture->scope.active[B] = true;
  return 0;
}

static int tear_down(void **state) {
  pool_free(&((Fixture *)*state)->pool);
  free(*state);
  return 0;
}

static Expression *compile(Fixture *fixture, const char *text) {
  Error error;
  Expression *expression = NULL;
  assert_succeeds(expression_create(&fixture->pool, text, &fixture->scope, &expression, &error),
                  &error);
  return expression;
}

static void follows_the_usual_notation(void **state) {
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
               {"1.e1 + .5 + 2.", 12.5},
               {"8/-2*4 - -1", -15},
               {"rint(2.5) + rint(-2.5) + mod(-7, 4)", -2},
               {"0 ? 1 : 0 ? 2 : 3", 3},
               {"1 < 2 < 3 == 1", 1},
               {"(0.3 - (x - 0.2))/0.1", 0},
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
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_near(expression_value(compile(*state, cases[i].text)), cases[i].value,
                1e-15 * fabs(cases[i].value));
}

static void reads_its_scope_when_evaluated(void **state) {
  Fixture *fixture = *state;
  Expression *expression = compile(fixture, "lidSpeed*tan(pi/4)");
  assert_false(expression_uses(expression, X));
  assert_true(expression_uses(expression, LID_SPEED));
  fixture->scope.values[LID_SPEED] = 5;
  assert_near(expression_value(expression), 5, 1e-14);
}

static void covers_any_number_of_points(void **state) {
  enum { POINTS = 300 };
  Fixture *fixture = *state;
  fixture->scope.active[Y] = true;
  double y[POINTS], values[POINTS], by_y[POINTS] = {0}, slopes[VARIABLES] = {0}, sum = 0;
  for (int i = 0; i < POINTS; i++) y[i] = i;
  Expression *expression = compile(fixture, "b^3*y^2 + x");
  expression_evaluate(expression, POINTS, (const double *[]){y}, values);
  assert_true(expression_differentiate(expression, POINTS, (const double *[]){y}, y,
                                       (double *[]){by_y}, slopes));
  for (int i = 0; i < POINTS; i++) {
    assert_near(values[i], 8 * i * i + 0.5, 0);
    assert_near(by_y[i], 16 * i * i, 0);
    sum += 12.0 * i * i * i;
  }
  assert_near(slopes[B], sum, 0);
  assert_near(slopes[X], 0, 0);
}

static void replaces_the_derivatives_by_a_column(void **state) {
  enum { POINTS = 300 };
  Fixture *fixture = *state;
  fixture->scope.active[Y] = true;
  double y[POINTS], by_y[POINTS];
  for (int i = 0; i < POINTS; i++) y[i] = by_y[i] = i;
  assert_true(expression_transpose(compile(fixture, "-(y - (1 - y)^2) - b*y + (0 < y < 5)"), POINTS,
                                   (const double *[]){y}, y, (double *[]){by_y}));
  for (int i = 0; i < POINTS; i++) assert_near(by_y[i], i * (2 * i - 5), 0);
}

// The kink is in one block of points, which need not be the last.
static void remembers_a_kink_at_any_point(void **state) {
  enum { POINTS = 300 };
  double y[POINTS], ones[POINTS];
  Expression *expression = compile(*state, "1 - abs(y - a)");
  for (int kink = 0; kink < POINTS + 99; kink += 99) {
    double slopes[VARIABLES] = {0};
    for (int i = 0; i < POINTS; i++) {
      y[i] = i - kink;
      ones[i] = 1;
    }
    assert_int_equal(
        expression_differentiate(expression, POINTS, (const double *[]){y}, ones, NULL, slopes),
        kink >= POINTS);
    assert_near(slopes[A], kink < POINTS ? POINTS - 1 - 2 * kink : -POINTS, 0);
  }
}

// At a = 0 and y = 0.
static void tells_where_there_is_no_derivative(void **state) {
  const struct {
    const char *text;
    double slope;
    bool smooth;
  } cases[] = {{"abs(a)", 0, false},
               {"max(a, 0) + y", 0.5, false},
               {"min(3*a + y, a)", 2, false},
               {"sqrt((y - a)^2)", 0, false},
               {"atan2(a, y)", 0, false},
               {"sqrt(a + y)", INFINITY, true},
               {"max(0, a + y)^3", 0, true},
               {"abs(a*y) + abs(y) + a", 1, true},
               {"(y/(1 + a))^(1/7)", 0, true},
               {"y^(2 + a)", 0, true},
               {"sqrt(max(0, a - 1 + y))", 0, true},
               {"y > 0 ? log(y*a - 1) : 4*a", 4, true},
               {"(y >= a)*a", 1, true}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    double slopes[VARIABLES] = {0};
    const bool smooth = expression_differentiate(
        compile(*state, cases[i].text), 1, (const double *[]){NULL}, &(double){1}, NULL, slopes);
    if (smooth != cases[i].smooth || slopes[A] != cases[i].slope)
      fail_msg("%s: slope %g, smooth %d", cases[i].text, slopes[A], smooth);
  }
}

static void finds_the_switches_that_an_active_variable_moves(void **state) {
  assert_null(expression_find_switch(compile(*state, "y < x ? a : floor(x)*abs(b)")));
  assert_string_equal(expression_find_switch(compile(*state, "y < 2*a")), "<");
  assert_string_equal(expression_find_switch(compile(*state, "mod(y, b)")), "mod");
  assert_string_equal(expression_find_switch(compile(*state, "a ? 1 : 2")), "?");
}

static char *repeated(Fixture *fixture, int count, const char *before, const char *after) {
  char *text = pool_take(&fixture->pool, count * (strlen(before) + strlen(after)) + 2, 1);
  char *end = text;
  for (int i = 0; i < count; i++) end = stpcpy(end, before);
  *end++ = '1';
  for (int i = 0; i < count; i++) end = stpcpy(end, after);
  return text;
}

static void reaches_its_limits(void **state) {
  assert_near(expression_value(compile(*state, repeated(*state, 49999, "1+", ""))), 50000, 0);
  assert_near(expression_value(compile(*state, repeated(*state, 2000, "(", ")"))), 1, 0);
}

static void refuses_with_the_cause(void **state) {
  Fixture *fixture = *state;
  const char *const cases[][2] = {
      {"x=3", "an expression cannot assign with '='; compare with '=='"},
      {"1,5", "'1,5' is not one number; write decimals with a point, not a comma"},
      {"lidSped", "unknown name 'lidSped'; did you mean 'lidSpeed'?"},
      {"sqtr(x)", "unknown name 'sqtr'; did you mean 'sqrt'?"},
      {"2\xC3\x97x", "unexpected character '\xC3\x97'"},
      {"1 & x", "unexpected character '&'"},
      {"", "a value is missing"},
      {"2*(1,5)", "cannot read '2*(1,5)': expected ')' before ',5)'"},
      {"sin(x", "cannot read 'sin(x': expected ')' at its end"},
      {"atan2(x)", "cannot read 'atan2(x)': expected a second argument before ')'"},
      {"2x", "cannot read '2x': expected an operator before 'x'"},
      {"1 000", "cannot read '1 000': expected an operator before '000'"},
      {"x ? 1", "cannot read 'x ? 1': expected the ':' of a condition at its end"},
      {repeated(fixture, 50000, "1+", ""), "an expression has more than 100000 characters"},
      {repeated(fixture, 2001, "(", ")"), "an expression is nested more than 2000 levels deep"},
      {repeated(fixture, 2001, "-", ""), "an expression is nested more than 2000 levels deep"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    Expression *expression = NULL;
    assert_false(
        expression_create(&fixture->pool, cases[i][0], &fixture->scope, &expression, &error));
    assert_null(expression);
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_string_equal(error.message, cases[i][1]);
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {TEST(follows_the_usual_notation),
                                     TEST(reads_its_scope_when_evaluated),
                                     TEST(covers_any_number_of_points),
                                     TEST(replaces_the_derivatives_by_a_column),
                                     TEST(remembers_a_kink_at_any_point),
                                     TEST(tells_where_there_is_no_derivative),
                                     TEST(finds_the_switches_that_an_active_variable_moves),
                                     TEST(reaches_its_limits),
                                     TEST(refuses_with_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
