// The archive, the limits on the disk, compression, and the probe.
#include <stdlib.h>

#include "support/team.h"

enum { STEPS = 40, STRIDE = 4 };

static ckpt_options tiered_options(bool archives) {
  ckpt_options options = ckpt_default_options();
  options.snapshots = 3;
  options.stride = STRIDE;
  options.archive = archives ? "the model's" : NULL;
  return options;
}

typedef struct {
  int64_t disk_files, archive_files, bytes;
} Peak;

static void raise_to(int64_t *peak, int64_t value) {
  if (value > *peak) *peak = value;
}

static int watch_tiers(Model *model, Call call, int64_t step) {
  (void)call, (void)step;
  Peak *peak = model->hook_data;
  if (model->options.rank > 0) return 0;
  raise_to(&peak->disk_files, folder_count(model->directory.text));
  raise_to(&peak->archive_files, folder_count(model->archive.text));
  raise_to(&peak->bytes, folder_bytes(&model->directory, "*") + folder_bytes(&model->archive, "*"));
  return 0;
}

static void the_disk_is_a_cache_for_the_archive(void **state) {
  Team *team = team_create(1, *state, STEPS, tiered_options(true));
  Peak peak = {0};
  team_set_hook(team, watch_tiers, &peak);
  team_run(team, model_gradient);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].warnings, 0);
  // State 0 and the one in flight, which a listing may see under both its names.
  assert_in_range(peak.disk_files, 1, 3);
  assert_in_range(peak.archive_files, STEPS / STRIDE - 1, STEPS / STRIDE + 1);
  team_destroy(team);
}

static int lose_the_archive(Model *model, Call call, int64_t step) {
  // A flush comes when no transfer is under way.
  if (model->options.rank == 0 && call == CALL_FLUSH && step == 5 * STRIDE)
    folder_remove(&model->archive);
  return 0;
}

static void an_archive_that_vanishes_costs_time_only(void **state) {
  ckpt_options options = tiered_options(true);
  options.name = "named";
  Team *team = team_create(3, *state, STEPS, options);
  const Model *model = &team->ranks[0];
  team_set_hook(team, lose_the_archive, NULL);
  team_run(team, model_forward);
  assert_int_equal(model->warnings, 1);
  assert_contains(model->warning, "stay on the disk tier");
  team_run(team, model_reverse);
  team_assert_result(team);
  model_assert_right(model);
  assert_contains(model->warning, "recomputing");
  team_finish(team);
}

static void the_archive_alone_serves_a_resume(void **state) {
  ckpt_options options = tiered_options(true);
  options.name = "named";
  Team *team = team_create(3, *state, STEPS, options);
  team_suspend_after(team, 2 * STEPS);
  team_run(team, model_resume);
  team_assert_failed(team, CKPT_SUSPENDED, "reverse");
  assert_int_equal(folder_count(team->ranks[0].directory.text), 3);
  folder_remove(&team->ranks[0].directory);
  team_suspend_after(team, NEVER);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].first_steps + team->ranks[0].warnings, 0);
  team_finish(team);
}

static void the_archive_stands_in_for_a_damaged_state_0(void **state) {
  Team *team = team_create(3, *state, STEPS, tiered_options(true));
  team_run(team, model_forward);
  Path file;
  assert_true(folder_find(&team->ranks[0].directory, 0, 2, &file));
  file_save(&file, "", 0);
  team_run(team, model_reverse);
  team_assert_result(team);
  assert_contains(team->ranks[0].warning, "using its copy in the archive");
  team_destroy(team);
}

static void the_archive_may_be_the_directory(void **state) {
  Team *team = team_create(1, *state, STEPS, tiered_options(true));
  team->ranks[0].archive = folder_join(*state, "./checkpoints/");
  team_run(team, model_gradient);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].warnings, 0);
  team_destroy(team);
}

static void the_disk_limit_lets_the_last_stride_grow(void **state) {
  enum { LIMIT = 6000 };
  for (int trial = 0; trial < 4; trial++) {
    ckpt_options options = tiered_options(trial % 2);
    options.name = trial / 2 ? "named" : NULL;
    options.disk_limit = LIMIT;
    Team *team = team_create(3, *state, STEPS, options);
    Peak peak = {0};
    team_set_hook(team, watch_tiers, &peak);
    team_run(team, model_gradient);
    team_assert_result(team);
    assert_in_range(peak.bytes, LIMIT / 3, LIMIT);
    assert_int_equal(team->ranks[0].warnings, 1);
    assert_contains(team->ranks[0].warning, "disk limit of 6000 bytes");
    const ckpt_report report = ckpt_get_report(team->ranks[0].handle);
    assert_true(report.stride_count > 1 && report.strides[report.stride_count - 1] > STRIDE);
    team_finish(team);
  }
}

static void suspensions_keep_to_the_disk_limit(void **state) {
  enum { LIMIT = 6000, JOB = 3 };
  for (int trial = 0; trial < 4; trial++) {
    ckpt_options options = tiered_options(trial % 2);
    options.strategy = trial / 2 ? CKPT_RESILIENT : CKPT_TWOLEVEL;
    options.name = "named";
    options.disk_limit = LIMIT;
    Team *team = team_create(3, *state, STEPS, options);
    const Model *model = &team->ranks[0];
    Peak peak = {0};
    team_set_hook(team, watch_tiers, &peak);
    for (int64_t done = 0; done < STEPS; done += JOB) {
      team_suspend_after(team, done + JOB < STEPS ? JOB : NEVER);
      team_run(team, model_resume);
      assert_int_equal(model->position - model->first_steps, done);
      assert_null(strstr(model->warning, "recomputing"));
    }
    team_assert_result(team);
    assert_in_range(peak.bytes, LIMIT / 3, LIMIT);
    team_finish(team);
  }
}

// Two snapshots, the next, and the final state. A resume must not count those that are gone.
static void a_run_that_is_never_reversed_needs_room_for_four_files(void **state) {
  ckpt_options options = tiered_options(false);
  options.name = "named";
  Team *team = team_create(1, *state, STEPS, options);
  Model *model = &team->ranks[0];
  model->callbacks.reverse = NULL;
  team_suspend(team, 4 * STRIDE);
  model->options.disk_limit = 2 * folder_bytes(&model->directory, "*");
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->warnings, 0);
  team_finish(team);
}

static void room_is_left_for_the_results(void **state) {
  ckpt_options options = tiered_options(false);
  options.disk_reserve = INT64_MAX;
  Team *team = team_create(3, *state, STEPS, options);
  team_run(team, model_gradient);
  team_assert_result(team);
  assert_int_equal(ckpt_get_report(team->ranks[0].handle).stride_count, 1);
  assert_contains(team->ranks[0].warning, "nearly full");
  team_destroy(team);
}

// Several chunks and an odd tail, half of it smooth and half noise. No step changes it, so any byte
// that comes back wrong stays wrong.
enum { LARGE_VALUES = 200000, LARGE_BYTES = 8 * LARGE_VALUES - 3 };

static void fill(double *values) {
  uint64_t seed = 1;
  for (int i = 0; i < LARGE_VALUES; i++)
    values[i] = i < LARGE_VALUES / 2 ? 1 + i / 1024.0 : (double)draw(&seed, 1, 1LL << 53) / 3;
}

static void compression_is_lossless_and_saves_room(void **state) {
  double *values = calloc(2 * LARGE_VALUES, sizeof *values);
  assert_non_null(values);
  fill(values);
  fill(values + LARGE_VALUES);
  Model model;
  model_init(&model, *state, 4 * STRIDE);
  model.options.stride = STRIDE;
  model.options.archive = model.archive.text;
  model.options.compression = CKPT_LOSSLESS;
  model_open(&model);
  const unsigned usage = CKPT_STEP_READS | CKPT_STEP_WRITES;
  ckpt_add_region(model.handle, &(ckpt_region){"large", values, LARGE_BYTES, usage, NULL, NULL});
  model_forward(&model);
  memset(values, 0, LARGE_BYTES);
  model_reverse(&model);
  model_assert_right(&model);
  assert_int_equal(model.warnings, 0);
  assert_memory_equal(values, values + LARGE_VALUES, LARGE_BYTES);
  const ckpt_report report = ckpt_get_report(model.handle);
  assert_true(report.written_bytes > 3 * LARGE_BYTES && report.compression_seconds > 0);
  assert_in_range(report.stored_bytes, report.written_bytes / 3, report.written_bytes * 6 / 10);
  ckpt_destroy(&model.handle);
  free(values);
}

static void probe(Model *model) {
  model_open(model);
  ckpt_workload *workloads = model->hook_data;
  model->status = ckpt_probe(model->handle, &workloads[model->options.rank]);
}

static void a_probe_measures_and_leaves_nothing(void **state) {
  ckpt_options options = tiered_options(true);
  options.bandwidth = 1e-9;
  Team *team = team_create(3, *state, STEPS, options);
  ckpt_workload workloads[3] = {0};
  team->ranks[0].reading = READS_AFTER;
  team_set_hook(team, NULL, workloads);
  team_run(team, probe);
  for (int rank = 0; rank < 3; rank++) {
    assert_int_equal(team->ranks[rank].status, CKPT_OK);
    assert_int_equal(workloads[rank].snapshot_bytes, 8 * (MODEL_WIDTH + 1));
    assert_int_equal(workloads[rank].tape_bytes, 8 * MODEL_WIDTH);
    assert_int_equal(workloads[rank].adjoint_bytes, 8);
    assert_int_equal(workloads[rank].total_snapshot_bytes, 8 * (2 + 2 + MODEL_WIDTH + 2));
    assert_true(workloads[rank].reruns);
    assert_true(workloads[rank].bandwidth > 0 &&
                workloads[rank].bandwidth == workloads[0].bandwidth);
  }
  team_destroy(team);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(the_disk_is_a_cache_for_the_archive),
      FOLDER_TEST(an_archive_that_vanishes_costs_time_only),
      FOLDER_TEST(the_archive_alone_serves_a_resume),
      FOLDER_TEST(the_archive_stands_in_for_a_damaged_state_0),
      FOLDER_TEST(the_archive_may_be_the_directory),
      FOLDER_TEST(the_disk_limit_lets_the_last_stride_grow),
      FOLDER_TEST(suspensions_keep_to_the_disk_limit),
      FOLDER_TEST(a_run_that_is_never_reversed_needs_room_for_four_files),
      FOLDER_TEST(room_is_left_for_the_results),
      FOLDER_TEST(compression_is_lossless_and_saves_room),
      FOLDER_TEST(a_probe_measures_and_leaves_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
