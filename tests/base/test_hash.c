#include "base/hash.h"
#include "support/support.h"

// The generator's first two outputs from the seed 0.
static void values_are_those_of_splitmix64(void **state) {
  (void)state;
  assert_int_equal(hash_mix(0, 0), 0xe220a8397b1dcdaf);
  assert_int_equal(hash_mix(0x9e3779b97f4a7cea, 0xff), 0x6e789e6aa1b965f4);
}

static void reals_fill_the_interval(void **state) {
  (void)state;
  assert_near(hash_to_real(0), -1, 0);
  assert_near(hash_to_real(UINT64_C(1) << 63), 0, 0);
  assert_near(hash_to_real(UINT64_MAX), 1 - 0x1p-52, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_those_of_splitmix64),
                                     cmocka_unit_test(reals_fill_the_interval)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
