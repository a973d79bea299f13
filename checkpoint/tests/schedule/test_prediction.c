// The planner and the performance model, against the recurrence that defines the optimum, against
// executed runs, and against Schanen, Marin, Zhang and Anitescu's figures.
#include <math.h>
#include <stdlib.h>

#include "support/model.h"

static ckpt_prediction predict(ckpt_options options, ckpt_workload workload) {
  ckpt_prediction prediction;
  if (workload.step_seconds == 0) workload.step_seconds = 1;
  const ckpt_status status = ckpt_predict(&options, &workload, &prediction);
  assert_string_equal(prediction.message, "");
  assert_int_equal(status, CKPT_OK);
  return prediction;
}

typedef struct {
  int steps, bytes, snapshot, tape;
  bool reruns;
} Problem;

// Steps taken, the first sweep's included.
static int64_t planned_steps(Problem problem, int64_t steps) {
  ckpt_options options = ckpt_default_options();
  options.strategy = CKPT_OFFLINE;
  options.memory = problem.bytes + problem.tape;
  const ckpt_prediction prediction =
      predict(options, (ckpt_workload){.steps = steps,
                                       .snapshot_bytes = problem.snapshot,
                                       .tape_bytes = problem.tape,
                                       .reruns = problem.reruns});
  assert_in_range(prediction.memory_bytes, 0, options.memory);
  return prediction.replayed_steps + steps - 1 + problem.reruns;
}

// F(n, m) for every n and m, with no assumption on the order of snapshots and tape entries:
//
//   F(n, m) = min( 1 + F(n - 1, m - tape),  min over i of i + F(n - i, m - snapshot) + F(i, m) ).
static int32_t *least_steps(Problem problem) {
  const size_t row = (size_t)problem.steps + 1;
  int32_t *table = calloc(((size_t)problem.bytes + 1) * row, sizeof *table);
  assert_non_null(table);
  for (int m = 0; m <= problem.bytes; m++) {
    int32_t *f = table + m * row;
    f[1] = problem.reruns;
    for (int n = 2; n <= problem.steps; n++) {
      int32_t best = m >= problem.tape ? 1 + (f - problem.tape * row)[n - 1] : 1 << 29;
      for (int i = 1; m >= problem.snapshot && i < n; i++) {
        const int32_t cost = i + (f - problem.snapshot * row)[n - i] + f[i];
        if (cost < best) best = cost;
      }
      f[n] = best;
    }
  }
  return table;
}

static void mixed_is_exact_for_any_sizes(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int trial = 0; trial < 150; trial++) {
    Problem problem = {.steps = 200, .snapshot = (int)draw(&seed, 1, 12), .reruns = trial % 2};
    problem.tape = (int)draw(&seed, 1, problem.reruns ? 12 : problem.snapshot);
    problem.bytes = (int)draw(&seed, problem.snapshot, 60);
    int32_t *table = least_steps(problem);
    for (int n = 1; n <= problem.steps; n += (int)draw(&seed, 1, 9))
      assert_int_equal(planned_steps(problem, n), table[problem.bytes * (problem.steps + 1) + n]);
    free(table);
  }
}

static void long_mixed_schedules_miss_the_optimum_by_a_few_steps(void **state) {
  (void)state;
  const Problem problems[] = {{5400, 5, 4, 1, false},
                              {5400, 14, 4, 1, true},
                              {5400, 22, 3, 1, false},
                              {5400, 12, 1, 5, true},
                              {600, 300, 1, 40, true}};
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
    const Problem problem = problems[i];
    int32_t *table = least_steps(problem);
    for (int n = problem.steps - 399; n <= problem.steps; n += 21) {
      const int32_t least = table[problem.bytes * (problem.steps + 1) + n];
      assert_in_range(planned_steps(problem, n), least, least + 10);
    }
    free(table);
  }
}

// While no step is taken more than twice, the optimum has a closed form.
static void a_million_steps_are_planned_exactly(void **state) {
  (void)state;
  const int64_t steps = 1000000, units = 4000, ratio = 4;
  int64_t k = 0;
  for (int64_t covered = units + 1; covered < steps;) covered += units + 1 - ++k * ratio;
  assert_int_equal(planned_steps((Problem){0, (int)units, (int)ratio, 1, false}, steps),
                   2 * steps - (units + 1 - k * ratio) - k - 1);
  assert_int_equal(planned_steps((Problem){0, 50, 1, 1, false}, steps), least_advances(steps, 50));
}

static void predictions_equal_executed_runs(void **state) {
  uint64_t seed = 2;
  for (int trial = 0; trial < 200; trial++) {
    Model model;
    model_init(&model, *state, draw(&seed, 0, 200));
    model.options.strategy = (ckpt_strategy)(trial % 5);
    model.options.schedule = (ckpt_schedule)draw(&seed, 0, 1);
    model.options.snapshots = draw(&seed, 1, 12);
    model.options.stride = draw(&seed, 10, 90);
    model.options.max_distance = model.steps / model.options.snapshots + draw(&seed, 1, 30);
    model.reading = (Reading)draw(&seed, READS_BEFORE, READS_AFTER);
    model.hides_steps = trial % 15 == 0;
    model_gradient(&model);
    model_assert_right(&model);
    const ckpt_report report = ckpt_get_report(model.handle);
    ckpt_workload workload = {.steps = model.steps, .open_ended = model.hides_steps};
    assert_int_equal(ckpt_probe(model.handle, &workload), CKPT_OK);
    const ckpt_prediction prediction = predict(model.options, workload);
    assert_int_equal(prediction.replayed_steps, model.replays);
    assert_int_equal(prediction.stride_count, report.stride_count);
    // The model leaves out the objective, and the slack of a run that is shorter than its memory.
    assert_true(llabs(report.peak_memory_bytes - prediction.memory_bytes) <=
                (model.steps > model.options.snapshots ? 8 : report.snapshot_bytes + 8));
    ckpt_destroy(&model.handle);
  }
}

// The snapshot is so large that headers do not count.
static void a_disk_limit_allows_the_predicted_strides(void **state) {
  static char large[100000];
  for (int trial = 0; trial < 4; trial++) {
    Model model;
    model_init(&model, *state, 20);
    model.options.stride = 2;
    model.options.disk_limit = (int64_t)(6.5 * sizeof large);
    model.options.archive = trial % 2 ? model.archive.text : NULL;
    model.options.name = trial / 2 ? "named" : NULL;
    model_open(&model);
    const unsigned usage = CKPT_STEP_READS | CKPT_STEP_WRITES;
    ckpt_add_region(model.handle, &(ckpt_region){"large", large, sizeof large, usage, NULL, NULL});
    ckpt_workload workload = {.steps = model.steps};
    assert_int_equal(ckpt_probe(model.handle, &workload), CKPT_OK);
    model_gradient(&model);
    const ckpt_prediction prediction = predict(model.options, workload);
    assert_int_equal(prediction.stride_count, ckpt_get_report(model.handle).stride_count);
    assert_int_equal(prediction.replayed_steps, model.replays);
    assert_int_equal(prediction.disk_bytes / sizeof large, 6);
    model_discard(&model);
    ckpt_destroy(&model.handle);
  }
}

static ckpt_options papers_options(ckpt_strategy strategy) {
  ckpt_options options = ckpt_default_options();
  options.strategy = strategy;
  options.schedule = CKPT_REVOLVE;
  options.min_stride = 1;
  return options;
}

static void the_papers_table_is_reproduced(void **state) {
  (void)state;
  const struct {
    double gigabytes, bandwidth, stride, runtime;
  } rows[] = {{95, 1.61, 59, 3.3},   {189, 2.07, 91, 3.7},   {377, 2.02, 186, 4.0},
              {754, 1.87, 403, 4.3}, {1507, 2.10, 717, 4.4}, {7533, 2.25, 3348, 4.8}};
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    const int64_t bytes = (int64_t)(1e9 * rows[i].gigabytes);
    const ckpt_prediction prediction =
        predict(papers_options(CKPT_TWOLEVEL), (ckpt_workload){.steps = 100000,
                                                               .adjoint_step_seconds = 2.2,
                                                               .snapshot_bytes = bytes,
                                                               .tape_bytes = bytes,
                                                               .bandwidth = 1e9 * rows[i].bandwidth,
                                                               .open_ended = true});
    assert_true(fabs((double)prediction.stride / rows[i].stride - 1) <= 0.01);
    assert_true(fabs(prediction.normalized_runtime / rows[i].runtime - 1) <= 0.07);
  }
}

// The paper counts the steps that are rerun for their adjoints, and does not know the length.
static double replay_ratio(ckpt_strategy rival, int64_t stride, int64_t steps) {
  const ckpt_workload workload = {
      .steps = steps, .snapshot_bytes = 1, .reruns = true, .open_ended = true};
  ckpt_options twolevel = papers_options(CKPT_TWOLEVEL);
  twolevel.stride = stride;
  return (double)predict(twolevel, workload).replayed_steps /
         (double)predict(papers_options(rival), workload).replayed_steps;
}

static void the_crossovers_are_as_documented(void **state) {
  (void)state;
  const struct {
    ckpt_strategy rival;
    int64_t stride, steps;
  } crossovers[] = {{CKPT_ONLINE, 200, 5013},
                    {CKPT_ONLINE, 250, 6142},
                    {CKPT_OFFLINE, 200, 5226},
                    {CKPT_OFFLINE, 250, 6526}};
  for (size_t i = 0; i < sizeof crossovers / sizeof *crossovers; i++) {
    const ckpt_strategy rival = crossovers[i].rival;
    const int64_t stride = crossovers[i].stride, steps = crossovers[i].steps;
    assert_true(replay_ratio(rival, stride, steps - 1) >= 1);
    for (int64_t longer = steps; longer < 9000; longer += 97)
      assert_true(replay_ratio(rival, stride, longer) < 1);
    if (rival == CKPT_ONLINE) assert_true(replay_ratio(rival, stride, 50000) < 0.75);
  }
}

static void waits_and_limits_are_predicted(void **state) {
  (void)state;
  ckpt_options options = papers_options(CKPT_TWOLEVEL);
  ckpt_workload workload = {.steps = 100, .snapshot_bytes = 60, .bandwidth = 6};
  options.bandwidth = 2;
  assert_int_equal(predict(options, workload).stride, 30);
  options.max_stride = 10;
  ckpt_prediction prediction = predict(options, workload);
  assert_true(prediction.forward_seconds == 100 + 9 * (30 - 10));
  assert_true(prediction.reverse_seconds == 9 * 9 + 9 * (30 - 9));
  workload.open_ended = true;
  assert_true(predict(options, workload).reverse_seconds == 10 * 9 + 8 * (30 - 9));
  assert_int_equal(prediction.disk_bytes, 600);
  options.disk_limit = 200;
  prediction = predict(options, workload);
  assert_int_equal(prediction.stride, 80);
  assert_int_equal(prediction.disk_bytes, 180);
  assert_int_equal(ckpt_predict(&options, &workload, &prediction), CKPT_ERROR_ARGUMENT);
  assert_contains(prediction.message, "positive and finite time");
}

static void counts_that_overflow_stop_at_the_largest(void **state) {
  (void)state;
  ckpt_options options = papers_options(CKPT_TWOLEVEL);
  options.stride = 250;
  assert_int_equal(predict(options, (ckpt_workload){.steps = INT64_MAX}).replayed_steps, INT64_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mixed_is_exact_for_any_sizes),
      cmocka_unit_test(long_mixed_schedules_miss_the_optimum_by_a_few_steps),
      cmocka_unit_test(a_million_steps_are_planned_exactly),
      FOLDER_TEST(predictions_equal_executed_runs),
      FOLDER_TEST(a_disk_limit_allows_the_predicted_strides),
      cmocka_unit_test(the_papers_table_is_reproduced),
      cmocka_unit_test(the_crossovers_are_as_documented),
      cmocka_unit_test(waits_and_limits_are_predicted),
      cmocka_unit_test(counts_that_overflow_stop_at_the_largest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
