#include <errno.h>
#include <time.h>

#include "io/table.h"
#include "sandbox.h"

static void rows_can_be_followed_while_the_table_is_open(void **state) {
  Error error;
  Table *table = NULL;
  assert_succeeds(table_create("t.csv", "step,time", &table, &error), &error);
  assert_string_equal(sandbox_read(*state, "t.csv"), "step,time\n");
  nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 10000000}, NULL);
  table_row(table, "%d," TABLE_REAL, 1, 0.1);
  assert_string_equal(sandbox_read(*state, "t.csv"), "step,time\n1,0.10000000000000001\n");
  table_row(table, "2,1");
  assert_succeeds(table_close(&table, &error), &error);
  assert_string_equal(sandbox_read(*state, "t.csv"), "step,time\n1,0.10000000000000001\n2,1\n");
  assert_null(table);
  assert_succeeds(table_close(&table, &error), &error);
}

static void missing_folder_is_refused(void **state) {
  (void)state;
  Error error;
  Table *table = NULL;
  sandbox_expect_failure(table_create("no/t.csv", "step", &table, &error), &error, "write no/t.csv",
                         ENOENT);
  assert_null(table);
}

static void lost_row_is_reported_even_if_later_ones_fit(void **state) {
  (void)state;
  Error error;
  Table *table = NULL;
  assert_succeeds(table_create("t.csv", "step", &table, &error), &error);
  sandbox_limit_files(1 << 20);
  table_row(table, "%*d", 2 << 20, 1);
  sandbox_limit_files(4 << 20);
  table_row(table, "2");
  sandbox_expect_failure(table_close(&table, &error), &error, "write t.csv", EFBIG);
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(rows_can_be_followed_while_the_table_is_open),
                                     sandbox_test(missing_folder_is_refused),
                                     sandbox_test(lost_row_is_reported_even_if_later_ones_fit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
