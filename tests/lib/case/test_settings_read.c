// Only rank 0 can see the case file here: it is a temporary file whose name the others never learn.
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "small_case.h"
#include "support/support.h"

// Reads the small case followed by more lines.
static bool read_with(const char *more, Settings **settings, Error *error) {
  const bool first = parallel_rank(MPI_COMM_WORLD) == 0;
  char path[] = "a case XXXXXX";
  if (first) {
    const int descriptor = mkstemp(path);
    assert_true(dprintf(descriptor, "%s%s", SMALL_CASE, more) > 0);
    close(descriptor);
  }
  Log log = {.speaks = first};
  const bool ok = settings_read(MPI_COMM_WORLD, path, 1, (const char *[]){"GENERAL.numSteps=7"},
                                FLOW_UNSTEADY, &log, settings, error);
  if (first) unlink(path);
  return ok;
}

static void every_rank_gets_the_settings(void **state) {
  (void)state;
  Error error;
  Settings *settings = NULL;
  assert_succeeds(read_with("density = 2\n", &settings, &error), &error);
  assert_near(material_diffusivity(settings->problem.velocity.material), 0.005, 0);
  assert_int_equal(settings->stepping.steps, 7);
  settings_destroy(&settings);
}

static void one_note_lists_the_ignored_keys(void **state) {
  (void)state;
  FILE *capture = tmpfile();
  assert_non_null(capture);
  fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  dup2(fileno(capture), STDOUT_FILENO);
  Error error;
  Settings *settings = NULL;
  const bool ok = read_with("residualProj = yes\n[GENERAL]\nlogLevel = 2", &settings, &error);
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  assert_succeeds(ok, &error);
  char note[256] = "";
  assert_true(pread(fileno(capture), note, sizeof note - 1, 0) >= 0);
  assert_string_equal(note, parallel_rank(MPI_COMM_WORLD) > 0
                                ? ""
                                : "note: ignoring keys that cannot change the answer: "
                                  "VELOCITY.residualProj, GENERAL.logLevel\n");
  fclose(capture);
  settings_destroy(&settings);
}

static void every_rank_gets_the_same_error(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"densty = 1", ":8: unknown key 'densty' in [VELOCITY]; did you mean 'density'?"},
      {"density = 0", ":8: density: must be positive, not 0"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    Settings *settings = NULL;
    assert_false(read_with(cases[i][0], &settings, &error));
    assert_null(settings);
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_null(strstr(error.message, "XXXXXX"));
    assert_string_equal(error.message + strlen("a case XXXXXX"), cases[i][1]);
  }
}

static void an_unreadable_file_is_bad_input(void **state) {
  (void)state;
  const char *const cases[][2] = {{"absent.par", "absent.par: No such file or directory"},
                                  {".", ".: Is a directory"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    Settings *settings = NULL;
    assert_false(settings_read(MPI_COMM_WORLD, cases[i][0], 0, NULL, FLOW_UNSTEADY, &(Log){0},
                               &settings, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_string_equal(error.message, cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_rank_gets_the_settings),
                                     cmocka_unit_test(one_note_lists_the_ignored_keys),
                                     cmocka_unit_test(every_rank_gets_the_same_error),
                                     cmocka_unit_test(an_unreadable_file_is_bad_input)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
