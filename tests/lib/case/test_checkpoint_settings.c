#include "small_case.h"
#include "support/support.h"

static Settings *accepted(const char *const *overrides) {
  Settings *settings = NULL;
  Error error = {0};
  assert_succeeds(parse_settings("/cases/a.par", SMALL_CASE, overrides, &settings, &error), &error);
  return settings;
}

static void expect_refusal(const char *const *overrides, const char *cause) {
  Settings *settings = NULL;
  Error error = {0};
  if (parse_settings("/cases/a.par", SMALL_CASE, overrides, &settings, &error))
    fail_msg("%s was accepted", overrides[0]);
  assert_int_equal(error.kind, ERROR_INPUT);
  if (!strstr(error.message, cause)) fail_msg("%s", error.message);
}

static void reads_every_key(void **state) {
  (void)state;
  Settings *settings = accepted((const char *[]){"OBJECTIVE.type=energy", NULL});
  assert_int_equal(settings->checkpoint.schedule, CKPT_MIXED);
  settings_destroy(&settings);

  settings = accepted((const char *[]){
      "CHECKPOINT.strategy=resilient", "CHECKPOINT.schedule=revolve", "CHECKPOINT.memory=900MiB",
      "CHECKPOINT.maxStride=7", "CHECKPOINT.archive=tape", "CHECKPOINT.diskLimit=2TB",
      "CHECKPOINT.compression=lossless", "CHECKPOINT.maxDistance=8", "CHECKPOINT.adjointInterval=9",
      NULL});
  const ckpt_options *options = &settings->checkpoint;
  assert_int_equal(options->strategy, CKPT_RESILIENT);
  assert_int_equal(options->schedule, CKPT_REVOLVE);
  assert_int_equal(options->memory, 900 << 20);
  assert_int_equal(options->max_stride, 7);
  assert_string_equal(options->archive, "/cases/tape");
  assert_int_equal(options->disk_limit, 2000000000000);
  assert_int_equal(options->compression, CKPT_LOSSLESS);
  assert_int_equal(options->max_distance, 8);
  assert_int_equal(options->adjoint_interval, 9);
  settings_destroy(&settings);
}

static void refuses_keys_that_contradict(void **state) {
  (void)state;
  expect_refusal((const char *[]){"CHECKPOINT.memory=1GB", "CHECKPOINT.snapshots=5", NULL},
                 "memory: give either it or 'snapshots'");
  expect_refusal((const char *[]){"CHECKPOINT.maxStride=4", "CHECKPOINT.minStride=5", NULL},
                 "maxStride: must be at least minStride, which is 5");
  expect_refusal((const char *[]){"CHECKPOINT.maxDistance=6", "CHECKPOINT.snapshots=3",
                                  "CHECKPOINT.strategy=resilient", "OBJECTIVE.type=energy", NULL},
                 "maxDistance: must be at least 7, for 3 snapshots to span 20 steps");
  expect_refusal((const char *[]){"CHECKPOINT.strategy=resilient", "OBJECTIVE.type=energy",
                                  "GENERAL.stopAt=steady", "GENERAL.steadyTol=1", NULL},
                 "'resilient' needs the step count ahead");
}

static void reads_wall_times(void **state) {
  (void)state;
  const struct {
    const char *text;
    double seconds; // zero: refused
  } times[] = {{"90s", 90},           {"90", 90},          {"12H", 43200},
               {"1.5 h", 5400},       {"1h30m", 5400},     {"10min", 600},
               {"2d", 172800},        {"01:30:00", 5400},  {"08:09", 489},
               {"1-00:00:01", 86401}, {"0s", 0},           {"-5s", 0},
               {"1h30", 0},           {"1,5h", 0},         {"1:60:00", 0},
               {"1:2:3:4", 0},        {"1-12:00", 129600}, {"0-12:30", 45000},
               {"2-6", 194400},       {"0-0:0:5", 5},      {"1-", 0},
               {"1-2-3", 0},          {"1-2:60", 0},       {"1e-3s", 1e-3},
               {"soon", 0},           {"inf", 0},          {"nan", 0}};
  for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
    char override[64];
    snprintf(override, sizeof override, "GENERAL.wallTime=%s", times[i].text);
    const char *const overrides[] = {override, NULL};
    if (times[i].seconds == 0) {
      expect_refusal(overrides, "wallTime: expected a positive time such as");
      continue;
    }
    Settings *settings = accepted(overrides);
    assert_near(settings->wall_seconds, times[i].seconds, 0);
    settings_destroy(&settings);
  }
  Settings *unlimited = accepted((const char *[]){"GENERAL.wallTime=UNLIMITED", NULL});
  assert_near(unlimited->wall_seconds, 0, 0);
  settings_destroy(&unlimited);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reads_every_key),
                                     cmocka_unit_test(refuses_keys_that_contradict),
                                     cmocka_unit_test(reads_wall_times)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
