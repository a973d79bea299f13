#include <string.h>

#include "base/pool.h"
#include "support/support.h"

static void memory_is_aligned_and_zeroed(void **state) {
  (void)state;
  Pool pool = {0};
  for (size_t count = 0; count < 20; count++) {
    const double *values = pool_doubles(&pool, count);
    assert_int_equal((uintptr_t)values % 64, 0);
    for (size_t i = 0; i < count; i++) assert_near(values[i], 0, 0);
  }
  Error error;
  assert_succeeds(pool_check(&pool, &error), &error);
  pool_free(&pool);
  assert_null(pool.blocks);
}

static void text_of_any_length_is_formatted(void **state) {
  (void)state;
  Pool pool = {0};
  assert_string_equal(pool_format(&pool, "%s/%03d", "out", 7), "out/007");
  assert_int_equal(strlen(pool_format(&pool, "%9000d", 1)), 9000);
  pool_free(&pool);
}

static void growth_keeps_the_items(void **state) {
  (void)state;
  Pool pool = {0};
  int64_t capacity = 0, *items = NULL;
  for (int64_t i = 0; i < 10000; i++) {
    if (i >= capacity) items = pool_grow(&pool, items, sizeof *items, &capacity, i);
    items[i] = i;
  }
  for (int64_t i = 0; i < capacity; i++) assert_int_equal(items[i], i < 10000 ? i : 0);
  const int64_t before = capacity;
  assert_null(pool_grow(&pool, items, sizeof *items, &capacity, INT64_MAX / 4));
  assert_int_equal(capacity, before);
  pool_free(&pool);
}

static void refusal_outlasts_later_successes(void **state) {
  (void)state;
  Pool pool = {0};
  assert_null(pool_doubles(&pool, SIZE_MAX / sizeof(double) + 2));
  assert_non_null(pool_doubles(&pool, 1));
  Error error;
  assert_false(pool_check(&pool, &error));
  assert_non_null(strstr(error.message, "out of memory"));
  pool_free(&pool);
  assert_succeeds(pool_check(&pool, &error), &error);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(memory_is_aligned_and_zeroed),
                                     cmocka_unit_test(text_of_any_length_is_formatted),
                                     cmocka_unit_test(growth_keeps_the_items),
                                     cmocka_unit_test(refusal_outlasts_later_successes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
