// The room that checkpoints leave for frames.
#include "app/resume/storage.h"
#include "lib/case/small_case.h"
#include "support/support.h"

// So large that the tables do not count.
static const Mesh MESH = {.total_elements = 1000000000, .element_size = 512};

#define FRAMES(...) reserved_frames((const char *const[]){__VA_ARGS__, NULL})

static double reserved_frames(const char *const *overrides) {
  Error error = {0};
  Settings *settings = NULL;
  assert_succeeds(parse_settings("c.par", SMALL_CASE, overrides, &settings, &error), &error);
  const double files =
      storage_output_bytes(settings, &MESH) / storage_result_bytes(settings, &MESH);
  settings_destroy(&settings);
  return files - 1;
}

#define VARIABLE "GENERAL.variableDt=yes"
#define TO_A_TIME "GENERAL.numSteps=", "GENERAL.endTime=3"
#define BY_TIME "GENERAL.writeControl=runTime", "GENERAL.writeInterval=0.1"

static void fixed_steps_tell_the_count(void **state) {
  (void)state;
  assert_near(FRAMES("GENERAL.writeInterval=0"), 0, 0.01);
  assert_near(FRAMES("GENERAL.writeInterval=6"), 3, 0.01);
  assert_near(FRAMES(BY_TIME), 2, 0.01);
  assert_near(FRAMES(BY_TIME, "GENERAL.dt=1"), 20, 0.01);
}

static void a_ceiling_is_no_step(void **state) {
  (void)state;
  assert_near(FRAMES(VARIABLE, TO_A_TIME, BY_TIME, "GENERAL.dt=1e12"), 30, 0.01);
  assert_near(FRAMES(VARIABLE, TO_A_TIME, BY_TIME, "GENERAL.dt=0"), 30, 0.01);
  assert_near(FRAMES(VARIABLE, BY_TIME, "GENERAL.dt=0"), 20, 0.01);
}

static void an_unknown_count_gets_the_bound(void **state) {
  (void)state;
  assert_near(FRAMES(VARIABLE, TO_A_TIME, "GENERAL.dt=0", "GENERAL.writeInterval=6"), 100, 0.01);
  assert_near(FRAMES("GENERAL.writeControl=elapsedTime", "GENERAL.writeInterval=60"), 20, 0.01);
}

static double words_a_point(const char *const *overrides) {
  Error error = {0};
  Settings *settings = NULL;
  assert_succeeds(parse_settings("c.par", SMALL_CASE, overrides, &settings, &error), &error);
  const double bytes = storage_output_bytes(settings, &MESH);
  settings_destroy(&settings);
  return bytes / sizeof(double) / (double)MESH.total_elements / MESH.element_size;
}

#define WORDS(...) words_a_point((const char *const[]){"GENERAL.writeInterval=6", __VA_ARGS__})

static void derived_fields_are_in_every_frame_and_means_in_the_last(void **state) {
  (void)state;
  assert_near(WORDS("OUTPUT.fields=vorticity, q", NULL) - WORDS(NULL), 4 * (3 + 1), 0.01);
  assert_near(WORDS("OUTPUT.averageFrom=0", NULL) - WORDS(NULL), 3 + 1 + 6 + 9, 0.01);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fixed_steps_tell_the_count), cmocka_unit_test(a_ceiling_is_no_step),
      cmocka_unit_test(an_unknown_count_gets_the_bound),
      cmocka_unit_test(derived_fields_are_in_every_frame_and_means_in_the_last)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
