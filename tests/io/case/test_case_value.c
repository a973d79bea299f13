#include <string.h>

#include "io/case/case_formulas.h"
#include "support/support.h"

static int open_case(void **state) {
  const char *text = "[PARAMETERS]\nspeed = 2\n[VELOCITY]\nforce = 0, 0";
  Error error;
  CaseFile *file = NULL;
  assert_succeeds(case_file_parse("a.par", text, strlen(text), 0, NULL, &file, &error), &error);
  *state = file;
  return 0;
}

static int close_case(void **state) {
  CaseFile *file = *state;
  case_file_destroy(&file);
  return 0;
}

// As if the text stood on the line of the force.
static CaseValue given(void **state, const char *text) {
  return (CaseValue){*state, "VELOCITY", "force", text};
}

static void counts_are_whole(void **state) {
  Error error;
  int64_t count = 0;
  assert_succeeds(case_value_count(given(state, "0.3/0.1"), 0, 9, &count, &error), &error);
  assert_int_equal(count, 3);
  assert_succeeds(case_value_count(given(state, "speed*1e12"), 0, LARGEST_COUNT, &count, &error),
                  &error);
  assert_int_equal(count, 2000000000000);
  assert_false(case_value_count(given(state, "2.5"), 0, 9, &count, &error));
  assert_string_equal(error.message, "a.par:4: force: must be a whole number, not 2.5");
  assert_false(case_value_count(given(state, "1e30"), 0, 9, &count, &error));
  assert_string_equal(error.message, "a.par:4: force: must be from 0 to 9, not 1e+30");
}

static void sizes_and_rates_have_units(void **state) {
  const struct {
    const char *text;
    double bytes;
  } rates[] = {{"200MB/s", 2e8},     {"1.5 gib/S", 0x1.8p30}, {"1e3kB", 1e6},
               {"speed TB/s", 2e12}, {"64B/s", 64},           {"speed", 2}};
  Error error;
  double bytes = 0;
  for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
    assert_succeeds(case_value_rate(given(state, rates[i].text), &bytes, &error), &error);
    assert_near(bytes, rates[i].bytes, 0);
  }
  assert_succeeds(case_value_size(given(state, "900MiB"), &bytes, &error), &error);
  assert_near(bytes, 943718400, 0);
  assert_false(case_value_size(given(state, "900MiB/s"), &bytes, &error));
  assert_false(case_value_rate(given(state, "10Mbps"), &bytes, &error));
  assert_string_equal(error.message, "a.par:4: force: cannot read '10Mbps': expected an operator "
                                     "before 'Mbps' (expected a value such as 200MB/s)");
}

static void vectors_follow_time_and_parameters(void **state) {
  Error error;
  VectorFunction function;
  const double positions[] = {1, 2, 3, 4, 5, 6};
  double values[6];
  assert_succeeds(
      case_value_vector(given(state, "speed*x, max(y, 3.5), z*t"), 3, &function, &error), &error);
  assert_true(function.unsteady);
  case_formulas_choose(*state, 1, (int[]){case_parameter_find(*state, "speed")});
  assert_succeeds(case_formulas_shift(*state, (double[]){8}, &error), &error);
  assert_succeeds(function.evaluate(function.context, 2, 2, positions, values, &error), &error);
  assert_memory_equal(values, ((double[]){10, 20, 3.5, 4, 10, 12}), sizeof values);

  assert_succeeds(case_value_vector(given(state, "z, sqrt(y)"), 2, &function, &error), &error);
  assert_false(function.unsteady);
  assert_succeeds(function.evaluate(function.context, 2, 2, positions, values, &error), &error);
  assert_near(values[1], 0, 0);
  assert_near(values[3], 2, 0);

  assert_succeeds(case_value_vector(given(state, "0,0"), 2, &function, &error), &error);
  assert_null(function.evaluate);
}

static void a_value_that_is_not_finite_names_its_point(void **state) {
  Error error;
  VectorFunction function;
  double values[4];
  assert_succeeds(case_value_vector(given(state, "0, sqrt(1 - x)"), 2, &function, &error), &error);
  assert_false(function.evaluate(function.context, 0.5, 2, (double[]){1, 2, 3, 4}, values, &error));
  assert_int_equal(error.kind, ERROR_INPUT);
  assert_string_equal(error.message,
                      "a.par:4: force: the y component is not finite at x = 2, y = 4, t = 0.5");
}

static void a_long_value_is_cut_between_characters(void **state) {
  char text[302] = "a";
  for (int i = 1; i < 301; i++) text[i] = i % 2 ? '\xC3' : '\xA9';
  Error error;
  bool truth = false;
  assert_false(case_value_boolean(given(state, text), &truth, &error));
  assert_in_range(strlen(error.message), 200, 300);
  assert_non_null(strstr(error.message, "\xC3\xA9'"));
}

#define case_test(test) cmocka_unit_test_setup_teardown(test, open_case, close_case)

int main(void) {
  const struct CMUnitTest tests[] = {case_test(counts_are_whole),
                                     case_test(sizes_and_rates_have_units),
                                     case_test(vectors_follow_time_and_parameters),
                                     case_test(a_value_that_is_not_finite_names_its_point),
                                     case_test(a_long_value_is_cut_between_characters)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
