#include "base/words.h"
#include "support/support.h"

static void sizes_have_three_digits_and_no_exponent(void **state) {
  (void)state;
  assert_string_equal(words_of_bytes(0, UNITS_DECIMAL).text, "0 B");
  assert_string_equal(words_of_bytes(39.14e12, UNITS_DECIMAL).text, "39.1 TB");
  assert_string_equal(words_of_bytes(999.7e6, UNITS_DECIMAL).text, "1 GB");
  assert_string_equal(words_of_bytes(900 * 0x1p20, UNITS_BINARY).text, "900 MiB");
  assert_string_equal(words_of_bytes(999.7 * 0x1p20, UNITS_BINARY).text, "0.976 GiB");
  assert_string_equal(words_of_bytes(0x1p64, UNITS_BINARY).text, "16 EiB");
}

static void durations_have_two_units_at_most(void **state) {
  (void)state;
  assert_string_equal(words_of_seconds(0.25).text, "0.25 s");
  assert_string_equal(words_of_seconds(200).text, "3 min 20 s");
  assert_string_equal(words_of_seconds(100 * 3600 + 119).text, "100 h 1 min");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_have_three_digits_and_no_exponent),
                                     cmocka_unit_test(durations_have_two_units_at_most)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
