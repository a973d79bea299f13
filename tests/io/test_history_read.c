#include <stdio.h>

#include "io/history_read.h"
#include "sandbox.h"

static bool read_text(Pool *pool, const char *text, ProbeHistory *history, Error *error) {
  FILE *stream = fopen("h.csv", "w");
  assert_non_null(stream);
  fputs(text, stream);
  fclose(stream);
  return history_read("h.csv", 2, pool, history, error);
}

static void reads_tables_as_spreadsheets_save_them(void **state) {
  const char *const texts[] = {
      "step,time,probe1_u,probe1_v,probe1_p\n0,0.5,1,2,9\n1,1.5,3,4,9\n",
      "\xEF\xBB\xBF\"Probe1_V\", \"TIME\" ,probe1_u\r\n\"2\", 0.5 ,1\r\n,,\r\n\r\n4,15e-1,3",
      "time (s),probe1_u [m/s],probe1_v [m/s],note\n0.5,1,2,\n1.5,3,4,last\n",
      "time step,probe1_u error,time,probe1_u,probe1_v\n7,0,0.5,1,2\n8,0,1.5,3,4\n"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    Error error;
    ProbeHistory history;
    assert_succeeds(read_text(*state, texts[i], &history, &error), &error);
    assert_int_equal(history.probe_count, 1);
    assert_int_equal(history.row_count, 2);
    assert_memory_equal(history.times, ((double[]){0.5, 1.5}), sizeof(double[2]));
    assert_memory_equal(history.velocities, ((double[]){1, 2, 3, 4}), sizeof(double[4]));
  }
}

static void refuses_with_the_line(void **state) {
#define HEADER "time,probe1_u,probe1_v\n"
  const char *const cases[][2] = {
      {"\n", "h.csv is empty"},
      {HEADER, "h.csv has no rows"},
      {"\ntime;probe1_u;probe1_v\n0;1;2\n",
       "h.csv:2: expected the columns time, probe1_u, probe1_v "
       "and so on, separated by commas"},
      {HEADER "0,1,2\n\n1,0,5,2\n", "h.csv:4: expected 3 cells, as the header has"},
      {HEADER "0,1\n", "h.csv:2: expected 3 cells, as the header has"},
      {HEADER "0,,2\n", "h.csv:2: column 2 has no number"},
      {HEADER "0,1,2 m\n", "h.csv:2: column 3 has no number"},
      {HEADER "0,1,nan\n", "h.csv:2: column 3 has no number"},
      {HEADER "0,1,2\n0,1,2\n", "h.csv:3: the time does not increase"}};
  Error error;
  ProbeHistory history;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_false(read_text(*state, cases[i][0], &history, &error));
    assert_string_equal(error.message, cases[i][1]);
    assert_int_equal(error.kind, ERROR_INPUT);
  }
  assert_false(history_read(".", 2, *state, &history, &error));
  assert_string_equal(error.message, "cannot read .: Is a directory");
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(reads_tables_as_spreadsheets_save_them),
                                     sandbox_test(refuses_with_the_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
