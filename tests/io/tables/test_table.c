#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "io/tables/table.h"
#include "support/sandbox.h"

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

static void rows_wait_for_room(void **state) {
  Error error;
  Table *table = NULL;
  assert_succeeds(table_create("t.csv", "step", &table, &error), &error);
  sandbox_limit_files(1 << 20);
  table_row(table, "%*d", 2 << 20, 1);
  table_sync(table);
  sandbox_limit_files(4 << 20);
  table_row(table, "2");
  assert_succeeds(table_close(&table, &error), &error);
  assert_string_equal(sandbox_read(*state, "t.csv"),
                      pool_format(*state, "step\n%*d\n2\n", 2 << 20, 1));
}

static void row_that_never_fits_is_reported(void **state) {
  (void)state;
  Error error;
  Table *table = NULL;
  assert_succeeds(table_create("t.csv", "step", &table, &error), &error);
  sandbox_limit_files(1 << 20);
  table_row(table, "%*d", 2 << 20, 1);
  sandbox_expect_failure(table_close(&table, &error), &error, "write t.csv", EFBIG);
}

static bool is_not_stop(void *context, const char *row) {
  (void)context;
  return strcmp(row, "stop") != 0;
}

static void continues_after_the_last_good_row(void **state) {
#define OLD(text) text, sizeof(text) - 1
  const struct {
    const char *old;
    size_t size;
    const char *wanted;
  } tables[] = {{NULL, 0, "step\nnew\n"},
                {OLD("step\n1\n2\n"), "step\n1\n2\nnew\n"},
                {OLD("step\n1\nstop\n2\n"), "step\n1\nnew\n"},
                {OLD("step\n1\n2"), "step\n1\nnew\n"},
                {OLD("step\n1\n2\0\0\n3\n"), "step\n1\nnew\n"},
                {OLD("ste"), "step\nnew\n"},
                {OLD("time\n1\n"), "step\nnew\n"}};
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
    if (tables[i].old) {
      FILE *stream = fopen("t.csv", "w");
      fwrite(tables[i].old, 1, tables[i].size, stream);
      fclose(stream);
    }
    Error error;
    Table *table = NULL;
    assert_succeeds(
        table_continue("t.csv", "step", (TableFilter){is_not_stop, NULL}, &table, &error), &error);
    table_row(table, "new");
    assert_succeeds(table_close(&table, &error), &error);
    assert_string_equal(sandbox_read(*state, "t.csv"), tables[i].wanted);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(rows_can_be_followed_while_the_table_is_open),
                                     sandbox_test(missing_folder_is_refused),
                                     sandbox_test(rows_wait_for_room),
                                     sandbox_test(row_that_never_fits_is_reported),
                                     sandbox_test(continues_after_the_last_good_row)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
