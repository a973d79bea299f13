// The steps that are executed, and the memory that is taken, against the known optimum.
#include <stdio.h>
#include <stdlib.h>

#include "support/model.h"

typedef struct {
  ckpt_strategy strategy;
  ckpt_schedule schedule;
  int64_t steps, units, units_per_snapshot;
  bool reruns;
  int64_t stride, max_distance;
  bool has_tail; // twolevel knows the number of steps
} Case;

// Gives the schedule room for exactly this many tape entries.
static void size_memory(Model *model, Case run) {
  if (run.units_per_snapshot == 1) {
    model->options.snapshots = run.units;
    model->has_one_level = true;
    return;
  }
  model->width = 1;
  model->padding_words = (int)run.units_per_snapshot - 2;
  const int64_t buffer = run.strategy == CKPT_TWOLEVEL ? run.units_per_snapshot + 1 : 0;
  const int64_t spare_tape = run.strategy != CKPT_TWOLEVEL || run.reruns;
  model->options.memory = (run.units + buffer + spare_tape) * (int64_t)sizeof(uint64_t);
}

// Returns the steps taken to present states n - 1 to 0, or to rerun the steps from them.
static int64_t count_steps(const Path *folder, Case run) {
  Model model;
  model_init(&model, folder, run.steps);
  model.options.strategy = run.strategy;
  model.options.schedule = run.schedule;
  model.options.stride = run.stride > 0 ? run.stride : run.steps + 1;
  model.options.max_distance = run.max_distance;
  model.reading = run.reruns ? READS_AFTER : READS_BEFORE;
  model.hides_steps =
      run.strategy == CKPT_ONLINE || (run.strategy == CKPT_TWOLEVEL && !run.has_tail);
  size_memory(&model, run);
  model_gradient(&model);
  model_assert_right(&model);
  const ckpt_report report = ckpt_get_report(model.handle);
  assert_int_equal(report.predicted_replayed_steps, model.replays);
  const int64_t buffer = report.snapshot_bytes + (int64_t)sizeof model.objective;
  const int64_t budget = run.units * report.snapshot_bytes + report.tape_bytes + buffer;
  assert_in_range(report.peak_memory_bytes, 0,
                  model.options.memory ? model.options.memory : budget);
  for (int64_t i = 0; i < report.stride_count; i++) {
    if (run.stride > 0 && i + 1 < report.stride_count)
      assert_int_equal(report.strides[i], run.stride);
    if (run.max_distance > 0) assert_in_range(report.strides[i], 1, run.max_distance);
  }
  assert_int_equal(folder_count(folder->text), 0);
  ckpt_destroy(&model.handle);
  const bool counts_first_sweep = run.strategy != CKPT_TWOLEVEL && run.steps > 0;
  return model.replays + (counts_first_sweep ? run.steps - 1 + run.reruns : 0);
}

static void executed_counts_match_the_table(void **state) {
  FILE *table = fopen(COUNTS_TABLE, "r");
  assert_non_null(table);
  char line[256];
  assert_non_null(fgets(line, sizeof line, table));
  int rows = 0;
  for (; fgets(line, sizeof line, table); rows++) {
    enum { STEPS, UNITS, UNITS_PER_SNAPSHOT, FORWARD_STEPS, COLUMNS = FORWARD_STEPS + 2 };
    int64_t row[COLUMNS];
    char *comma = strchr(line, ',');
    for (int i = 0; i < COLUMNS; i++) row[i] = strtoll(comma + 1, &comma, 10);
    for (int i = 0; i < 4; i++) {
      const Case run = {.strategy = i / 2 ? CKPT_OFFLINE : CKPT_TWOLEVEL,
                        .schedule = line[0] == 'm' ? CKPT_MIXED : CKPT_REVOLVE,
                        .steps = row[STEPS],
                        .units = row[UNITS],
                        .units_per_snapshot = row[UNITS_PER_SNAPSHOT],
                        .reruns = i % 2};
      assert_int_equal(count_steps(*state, run), row[FORWARD_STEPS + run.reruns]);
    }
  }
  fclose(table);
  assert_int_equal(rows, 47);
}

static Case binomial(ckpt_strategy strategy, int64_t steps, int64_t snapshots) {
  return (Case){strategy, CKPT_REVOLVE, steps, snapshots, .units_per_snapshot = 1};
}

static void revolve_is_optimal_at_every_small_size(void **state) {
  for (int64_t steps = 0; steps <= 100; steps++)
    for (int64_t snapshots = 1; snapshots <= 8; snapshots++) {
      const int64_t least = least_advances(steps, snapshots);
      assert_int_equal(count_steps(*state, binomial(CKPT_OFFLINE, steps, snapshots)), least);
      if (steps % 5 > 1) continue;
      assert_int_equal(count_steps(*state, binomial(CKPT_RESILIENT, steps, snapshots)), least);
    }
}

static void twolevel_is_optimal_at_every_small_size(void **state) {
  for (int64_t steps = 0; steps <= 40; steps++)
    for (int64_t snapshots = 1; snapshots <= 8; snapshots++)
      for (int64_t stride = 1; stride <= 9; stride++) {
        Case run = binomial(CKPT_TWOLEVEL, steps, snapshots);
        run.stride = stride;
        const int64_t least = steps / stride * least_advances(stride, snapshots) +
                              least_advances(steps % stride, snapshots);
        // With tape entries as large as snapshots, mixed can do no better.
        run.schedule = (steps + snapshots + stride) % 3 ? CKPT_REVOLVE : CKPT_MIXED;
        assert_int_equal(count_steps(*state, run), least);
        // The tail has a whole stride's steps, so the rest has the short stride.
        const int64_t tail = steps < stride ? steps : stride;
        run.has_tail = true;
        assert_int_equal(count_steps(*state, run), least - (tail > 0 ? tail - 1 : 0));
      }
}

// With the default strides, whether the budget is in snapshots or in bytes.
static void a_run_whose_tape_fits_replays_nothing(void **state) {
  for (int trial = 0; trial < 120; trial++) {
    Model model;
    model_init(&model, *state, 1 + trial / 2);
    model.options.schedule = ckpt_default_options().schedule;
    model.reading = (Reading)(trial / 2 % 3);
    model.padding_words = MODEL_WIDTH;
    model_open(&model);
    ckpt_workload sizes = {0};
    assert_int_equal(ckpt_probe(model.handle, &sizes), CKPT_OK);
    ckpt_destroy(&model.handle);
    const int64_t snapshots = (model.steps * sizes.tape_bytes - 1) / sizes.snapshot_bytes + 1;
    model.options.snapshots = snapshots;
    if (trial % 2)
      model.options.memory =
          snapshots * sizes.snapshot_bytes + sizes.tape_bytes + sizes.total_snapshot_bytes;
    model_gradient(&model);
    model_assert_right(&model);
    assert_int_equal(model.replays, 0);
    ckpt_destroy(&model.handle);
  }
}

// Its extra tape entry would take the place of a snapshot, or not fit at all.
static void a_tail_never_costs_replays(void **state) {
  int gains = 0;
  for (int64_t units = 3; units <= 12; units++)
    for (int64_t steps = 1; steps <= 61; steps += 6)
      for (ckpt_schedule schedule = CKPT_MIXED; schedule <= CKPT_REVOLVE; schedule++) {
        Case run = {CKPT_TWOLEVEL, schedule, steps, units, .units_per_snapshot = 3};
        const int64_t without = count_steps(*state, run);
        run.has_tail = true;
        const int64_t with = count_steps(*state, run);
        assert_true(with <= without);
        gains += with < without;
      }
  assert_true(gains > 100);
}

static void online_is_within_two_steps_of_the_optimum(void **state) {
  const int64_t budgets[] = {1, 2, 3, 4, 5, 6, 7, 8, 13, 50};
  for (size_t i = 0; i < sizeof budgets / sizeof *budgets; i++) {
    const int64_t snapshots = budgets[i], reach = (snapshots + 2) * (snapshots + 1) / 2;
    for (int64_t steps = 0; steps <= reach; steps++) {
      const int64_t least = least_advances(steps, snapshots);
      assert_in_range(count_steps(*state, binomial(CKPT_ONLINE, steps, snapshots)), least,
                      least + 2);
    }
  }
}

static void no_resilient_gap_exceeds_the_distance(void **state) {
  for (int64_t snapshots = 1; snapshots <= 6; snapshots++)
    for (int64_t distance = 1; distance <= 9; distance++)
      for (int64_t steps = 1; steps <= distance * snapshots; steps++) {
        Case run = binomial(CKPT_RESILIENT, steps, snapshots);
        run.max_distance = distance;
        assert_true(count_steps(*state, run) >= least_advances(steps, snapshots));
      }
}

static void all_replays_nothing(void **state) {
  for (int64_t steps = 0; steps <= 40; steps++)
    for (int hidden = 0; hidden < 2; hidden++) {
      Model model;
      model_init(&model, *state, steps);
      model.options.strategy = CKPT_ALL;
      model.hides_steps = hidden;
      model.reading = (Reading)(steps % 3);
      model_gradient(&model);
      model_assert_right(&model);
      assert_int_equal(model.replays, 0);
      const ckpt_report report = ckpt_get_report(model.handle);
      assert_int_equal(report.peak_memory_bytes, steps * report.tape_bytes);
      ckpt_destroy(&model.handle);
    }
}

static void a_huge_budget_is_taken_only_as_needed(void **state) {
  for (ckpt_strategy strategy = CKPT_TWOLEVEL; strategy <= CKPT_RESILIENT; strategy++)
    for (int trial = 0; trial < 4; trial++) {
      Model model;
      model_init(&model, *state, 30);
      model.options.strategy = strategy;
      model.options.schedule = trial % 2 ? CKPT_MIXED : CKPT_REVOLVE;
      *(trial / 2 ? &model.options.memory : &model.options.snapshots) = INT64_MAX;
      model_gradient(&model);
      model_assert_right(&model);
      assert_int_equal(model.replays, 0);
      const ckpt_report report = ckpt_get_report(model.handle);
      assert_in_range(report.peak_memory_bytes, 1, 32 * report.snapshot_bytes);
      ckpt_destroy(&model.handle);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(executed_counts_match_the_table),
      FOLDER_TEST(revolve_is_optimal_at_every_small_size),
      FOLDER_TEST(twolevel_is_optimal_at_every_small_size),
      FOLDER_TEST(a_run_whose_tape_fits_replays_nothing),
      FOLDER_TEST(a_tail_never_costs_replays),
      FOLDER_TEST(online_is_within_two_steps_of_the_optimum),
      FOLDER_TEST(no_resilient_gap_exceeds_the_distance),
      FOLDER_TEST(all_replays_nothing),
      FOLDER_TEST(a_huge_budget_is_taken_only_as_needed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
