// The steps that are executed, and the memory that is taken, against the known optimum.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

// Returns the steps taken to present states n - 1 to 0.
static int64_t run_offline(const Path *folder, int64_t steps, int64_t snapshots) {
  Model model;
  model_init(&model, folder, steps);
  model.options.strategy = CKPT_OFFLINE;
  model.options.snapshots = snapshots;
  model_gradient(&model);
  model_assert_right(&model);
  const ckpt_report report = ckpt_get_report(model.handle);
  assert_int_equal(report.predicted_replayed_steps, model.replays);
  assert_in_range(report.peak_memory_bytes, 0,
                  snapshots * report.snapshot_bytes + report.tape_bytes);
  ckpt_destroy(&model.handle);
  return model.replays + (steps > 0 ? steps - 1 : 0);
}

static int64_t run_twolevel(const Path *folder, int64_t steps, int64_t snapshots, int64_t stride) {
  Model model;
  model_init(&model, folder, steps);
  model.options.snapshots = snapshots;
  model.options.stride = stride;
  model.hides_steps = (steps + snapshots) % 2;
  model_gradient(&model);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  const ckpt_report report = ckpt_get_report(model.handle);
  assert_int_equal(report.stride_count, (steps + stride - 1) / stride);
  for (int64_t i = 0; i + 1 < report.stride_count; i++) assert_int_equal(report.strides[i], stride);
  assert_in_range(report.peak_memory_bytes, 0, (snapshots + 1) * report.snapshot_bytes);
  assert_int_equal(folder_count(folder->text), 0);
  ckpt_destroy(&model.handle);
  return model.replays;
}

static void executed_counts_match_the_table(void **state) {
  FILE *table = fopen(COUNTS_TABLE, "r");
  assert_non_null(table);
  int rows = 0;
  for (char line[256]; fgets(line, sizeof line, table);) {
    if (strncmp(line, "revolve,", strlen("revolve,")) != 0) continue;
    enum { STEPS, UNITS, UNITS_PER_SNAPSHOT, FORWARD_STEPS, COLUMNS };
    int64_t row[COLUMNS];
    char *comma = strchr(line, ',');
    for (int i = 0; i < COLUMNS; i++) row[i] = strtoll(comma + 1, &comma, 10);
    assert_int_equal(run_offline(*state, row[STEPS], row[UNITS]), row[FORWARD_STEPS]);
    assert_int_equal(run_twolevel(*state, row[STEPS], row[UNITS], row[STEPS]), row[FORWARD_STEPS]);
    rows++;
  }
  fclose(table);
  assert_int_equal(rows, 16);
}

static void offline_is_optimal_at_every_small_size(void **state) {
  for (int64_t steps = 0; steps <= 150; steps++)
    for (int64_t snapshots = 1; snapshots <= 8; snapshots++)
      assert_int_equal(run_offline(*state, steps, snapshots), least_advances(steps, snapshots));
}

static void twolevel_is_optimal_at_every_small_size(void **state) {
  for (int64_t steps = 0; steps <= 40; steps++)
    for (int64_t snapshots = 1; snapshots <= 8; snapshots++)
      for (int64_t stride = 1; stride <= 9; stride++)
        assert_int_equal(run_twolevel(*state, steps, snapshots, stride),
                         steps / stride * least_advances(stride, snapshots) +
                             least_advances(steps % stride, snapshots));
}

static void all_replays_nothing(void **state) {
  for (int64_t steps = 0; steps <= 40; steps++)
    for (int hidden = 0; hidden < 2; hidden++) {
      Model model;
      model_init(&model, *state, steps);
      model.options.strategy = CKPT_ALL;
      model.hides_steps = hidden;
      model_gradient(&model);
      model_assert_right(&model);
      assert_int_equal(model.replays, 0);
      const ckpt_report report = ckpt_get_report(model.handle);
      assert_int_equal(report.peak_memory_bytes, steps * report.tape_bytes);
      ckpt_destroy(&model.handle);
    }
}

static void a_huge_budget_is_taken_only_as_needed(void **state) {
  for (int offline = 0; offline < 2; offline++) {
    Model model;
    model_init(&model, *state, 30);
    model.options.strategy = offline ? CKPT_OFFLINE : CKPT_TWOLEVEL;
    model.options.snapshots = INT64_MAX;
    model_gradient(&model);
    model_assert_right(&model);
    assert_int_equal(model.replays, offline ? 0 : 29);
    const ckpt_report report = ckpt_get_report(model.handle);
    assert_in_range(report.peak_memory_bytes, 1, 30 * report.snapshot_bytes);
    ckpt_destroy(&model.handle);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(executed_counts_match_the_table),
      FOLDER_TEST(offline_is_optimal_at_every_small_size),
      FOLDER_TEST(twolevel_is_optimal_at_every_small_size),
      FOLDER_TEST(all_replays_nothing),
      FOLDER_TEST(a_huge_budget_is_taken_only_as_needed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
