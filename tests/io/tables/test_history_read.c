#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/tables/history_read.h"
#include "support/sandbox.h"

#define HEADER "time,probe1_u,probe1_v\n"
#define NOTED "time,probe1_u,note,probe1_v\n"
#define SEMICOLONS "time;probe1_u;probe1_v\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool read_text(Pool *pool, const char *text, int probes, ProbeHistory *history,
                      Error *error) {
  FILE *stream = fopen("h.csv", "w");
  assert_non_null(stream);
  fputs(text, stream);
  fclose(stream);
  return history_read("h.csv", 2, probes, pool, history, error);
}

static ProbeHistory read_valid(Pool *pool, const char *text, int probes) {
  Error error;
  ProbeHistory history;
  if (!read_text(pool, text, probes, &history, &error)) fail_msg("%s\n%s", error.message, text);
  return history;
}

static void expect_readings(const ProbeHistory *history, size_t count, const double *wanted) {
  for (size_t i = 0; i < count; i++)
    if (history->velocities[i] != wanted[i] && !(isnan(history->velocities[i]) && isnan(wanted[i])))
      fail_msg("reading %zu is %g, not %g", i, history->velocities[i], wanted[i]);
}

static void expect_clean(Pool *pool, size_t count, const char *const *texts) {
  for (size_t i = 0; i < count; i++) {
    const ProbeHistory history = read_valid(pool, texts[i], 1);
    if (history.row_count != 2 || history.gaps) fail_msg("rows are lost from %s", texts[i]);
    assert_memory_equal(history.times, ((double[]){0.5, 1.5}), sizeof(double[2]));
    expect_readings(&history, 4, (double[]){1, 2, 3, 4});
  }
}

static void reads_tables_as_spreadsheets_save_them(void **state) {
  const char *const texts[] = {
      "step,time,probe1_u,probe1_v,probe1_p\n0,0.5,1,2,9\n1,1.5,3,4,9\n",
      "\xEF\xBB\xBF\"Probe1_V\", \"TIME\" ,probe1_u\r\n\"2\", 0.5 ,1\r\n,,\r\n\r\n4,15e-1,3",
      SEMICOLONS "0.5;1;2\n1.5;3;4\n",
      SEMICOLONS "0,5;1;2,0\n;;\n1,500;3;4\n",
      HEADER "\"0,5\",1,2\n\"1,5\",3,4\n",
      "time\tnote\tprobe1_u\tprobe1_v\n0,5\t\t1\t2\n1,5\ta, b\t3\t4\n",
      "time,probe1_u,probe1_v\r0.5,1,2\r1.5,3,4\r",
      "sep=|\ntime|probe1_u|probe1_v\n0.5|1|2\n1.5|3|4\n",
      "time,probe1_u,probe1_v,\n0.5,1,2\n1.5,3,4,\n",
      "```csv\n" HEADER "0.5,1,2\n1.5,3,4\n```\n",
      HEADER "0.5,1,2,\n# a pause\n1.5,3,4,\n"};
  expect_clean(*state, COUNT(texts), texts);
}

static void finds_the_header_and_its_columns(void **state) {
  const char *const texts[] = {
      "time (s),probe1_u [m/s],probe1_v [m/s],note\n0.5,1,2,\n1.5,3,4,last\n",
      "time step,probe1_u error,time,probe1_u,probe1_v\n7,0,0.5,1,2\n8,0,1.5,3,4\n",
      "time (s),time step,probe1_u,probe1_v\n0.5,7,1,2\n1.5,8,3,4\n",
      "# Time[s],Probe 1 U,\"probe1-v\n(m/s, raw)\"\n0.5,1,2\n1.5,3,4\n",
      "\"Run 7; a, b\nTime,12:30\n\n" HEADER "0.5,1,2\n1.5,3,4\n",
      "Time series,probe1_v,probe1_u\n" HEADER "0.5,1,2\n1.5,3,4\n",
      HEADER "s,m/s,m s-1\n,mean,mean\n0.5,1,2\n1.5,3,4\n"};
  expect_clean(*state, COUNT(texts), texts);
}

static void other_columns_may_hold_anything(void **state) {
  const char *const texts[] = {
      NOTED "0.5,1,\"a, \"\"b\"\", c\",2\n1.5,3,\"two\nlines\",4\n",
      NOTED "0.5,1,\",2\n1.5,3,\",4\n",
      NOTED "0.5,1,\"calm\" he said,2\n1.5,3,5\" pipe \xE9,4\n",
      "time,probe1_u,probe1_v,\"note\n0.5,1,2,a\n1.5,3,4,b\n",
      "a,time,probe1_u,probe1_v,a\n\",0.5,1,2,\"\n#,1.5,3,4,1.234.5\n",
      "time,probe1_u,probe1_v,probe1_w,probe1_w,probe3_u\n0.5,1,2,x,inf,\n1.5,3,4,,,\n"};
  expect_clean(*state, COUNT(texts), texts);
}

static void reads_numbers_as_people_spell_them(void **state) {
  const ProbeHistory commas = read_valid(
      *state, SEMICOLONS "0;\u22121,25;1.234,5\n1;1\u00A0234\u00A0567,5;\u00A0,5D1\n", 1);
  expect_readings(&commas, 4, (double[]){-1.25, 1234.5, 1234567.5, 5});
  const ProbeHistory points = read_valid(*state, HEADER "0,\"1,234.5\",1.234\n", 1);
  expect_readings(&points, 2, (double[]){1234.5, 1.234});
  const ProbeHistory usual = read_valid(*state, SEMICOLONS "0;1,234;2\n", 1);
  expect_readings(&usual, 2, (double[]){1.234, 2});
}

static void counts_what_is_missing(void **state) {
  const ProbeHistory cells =
      read_valid(*state, HEADER "0,1,2\n1,3,\n,7,7\n2,5,NaN\n3,NA,#N/A\n", 1);
  assert_memory_equal(cells.times, ((double[]){0, 1, 2, 3}), sizeof(double[4]));
  expect_readings(&cells, 8, (double[]){1, 2, 3, NAN, 5, NAN, NAN, NAN});
  assert_string_equal(
      cells.gaps, "missing readings: 4 of 8, the first of probe1_v at t = 1; rows without a "
                  "time: 1; readings with no neighbour in time, unless a step falls on them: 1");
  assert_true(history_covers(&cells, 2, 1.2, 1.3));
  assert_true(history_covers(&cells, 2, 2, 3));
  assert_false(history_covers(&cells, 2, 2.1, 3));

  const ProbeHistory columns = read_valid(*state, "time,probe3_v,probe1_u\n0,1,2\n1,3,4\n", 3);
  expect_readings(&columns, 7, (double[]){2, NAN, NAN, NAN, NAN, 1, 4});
  assert_string_equal(columns.gaps, "missing readings: 8 of 12, the first of probe1_v at t = 0");
}

static void refuses_with_the_line_the_value_and_the_cause(void **state) {
  const char *const cases[][2] = {
      {"\n", "h.csv is empty"},
      {HEADER, "h.csv has no rows of numbers"},
      {HEADER ",1,2\n", "h.csv has no row with a time"},
      {"\nt,u,v\n0,1,2\n", "h.csv:2: expected the columns time, probe1_u, probe1_v and so on"},
      {"time,probe1_u,probe2_u\n", "h.csv:1: expected the columns of a probe for each of the 1 "},
      {"time,probe1_u,probe1_v,Probe1_U\n0,1,2,3\n",
       "h.csv:1: columns 2 and 4, 'probe1_u' and 'Probe1_U', could both be probe1_u; rename one"},
      {"time step,time (s),probe1_u\n0,1,2\n", "h.csv:1: columns 1 and 2, 'time step' and"},
      {HEADER "0,1,2\n\n1,0,5,2\n", "h.csv:4: expected 3 cells, as the header has, not 4; a cell"},
      {HEADER "0,1,2\r\n1,0,5,\r\n", "h.csv:3: expected 3 cells"},
      {HEADER "0,1\n", "h.csv:2: expected 3 cells, as the header has, not 2"},
      {HEADER "0,\"1,5\"\n", "h.csv:2: column 2, probe1_u, has '\"1'"},
      {NOTED "0,1,\"a,b,2\n1,1,c,2\n", "h.csv:2: the quote in column 3 is never closed"},
      {NOTED "0,1,\"a\rb\",2\r1,1,,x\r", "h.csv:4: column 4, probe1_v, has 'x'"},
      {HEADER "0 s,1 m/s,2 m/s\n1,1,2\n", "h.csv:2: column 1, time, has '0 s'; expected a finite"},
      {HEADER "0,1,inf\n", "h.csv:2: column 3, probe1_v, has 'inf'"},
      {HEADER "0,1,2 5\n", "h.csv:2: column 3, probe1_v, has '2 5'"},
      {SEMICOLONS "0,5;1;2\n1;1.234;2\n", "h.csv:3: '1.234' has a point, but '0,5' on line 2 has"},
      {SEMICOLONS "0;1.234;2\n", "h.csv:2: the point in '1.234' could mark decimals or thousands"},
      {HEADER "0,\"1,234\",2\n", "h.csv:2: the comma in '1,234' could mark decimals or thousands"},
      {HEADER "0,1,2\n0,1,2\n", "h.csv:3: the time does not increase: 0 follows 0"}};
  Error error;
  ProbeHistory history;
  for (size_t i = 0; i < COUNT(cases); i++) {
    if (read_text(*state, cases[i][0], 1, &history, &error)) fail_msg("read %s", cases[i][0]);
    if (strstr(error.message, cases[i][1]) != error.message)
      fail_msg("expected \"%s\", not \"%s\"", cases[i][1], error.message);
    assert_int_equal(error.kind, ERROR_INPUT);
  }
  assert_false(history_read(".", 2, 1, *state, &history, &error));
  assert_string_equal(error.message, ".: Is a directory");
  assert_false(history_parse("h.csv", "\xFF\xFEt\0i\0", 6, 2, 1, *state, &history, &error));
  assert_non_null(strstr(error.message, "UTF-16"));
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(reads_tables_as_spreadsheets_save_them),
                                     sandbox_test(finds_the_header_and_its_columns),
                                     sandbox_test(other_columns_may_hold_anything),
                                     sandbox_test(reads_numbers_as_people_spell_them),
                                     sandbox_test(counts_what_is_missing),
                                     sandbox_test(refuses_with_the_line_the_value_and_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
