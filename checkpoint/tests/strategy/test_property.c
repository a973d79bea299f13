// Seeded random runs: each step is reversed once, in order and from the right state, within the
// budget, whatever the strategy, the sizes, the speed of the disk and the interruptions.
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/team.h"

enum { TRIALS = 700 };

// The linker sends the library's calls here, and a wrapper has no other place for its state. In
// rough weather the disk's speed jumps every few dozen calls, and now and then it stalls.
static atomic_bool is_rough;
static atomic_uint_fast64_t calls;

ssize_t real_read(int descriptor, void *data, size_t bytes) __asm__("__real_read");
ssize_t real_write(int descriptor, const void *data, size_t bytes) __asm__("__real_write");
ssize_t rough_read(int descriptor, void *data, size_t bytes) __asm__("__wrap_read");
ssize_t rough_write(int descriptor, const void *data, size_t bytes) __asm__("__wrap_write");

static void pause_for(int64_t microseconds) {
  if (microseconds > 0) nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

static void meet_the_weather(void) {
  if (!is_rough) return;
  uint64_t call = calls++, spell = call / 40;
  pause_for(draw(&call, 0, 150) == 0 ? 4000 : draw(&spell, 0, 2) == 0 ? 100 : 0);
}

ssize_t rough_read(int descriptor, void *data, size_t bytes) {
  meet_the_weather();
  return real_read(descriptor, data, bytes);
}

ssize_t rough_write(int descriptor, const void *data, size_t bytes) {
  meet_the_weather();
  return real_write(descriptor, data, bytes);
}

// A step has to take some time, for any disk to keep up with its tape.
static int take_time(Model *model, Call call, int64_t step) {
  if (call == CALL_STEP && model->options.tape == CKPT_TAPE_ON_DISK) pause_for(50);
  return model->team->size > 1 ? team_communicate(model, call, step) : 0;
}

static int64_t sometimes(uint64_t *seed, int64_t low, int64_t high) {
  return draw(seed, 0, 2) == 0 ? draw(seed, low, high) : 0;
}

static ckpt_options draw_options(uint64_t *seed, int64_t steps) {
  ckpt_options options = ckpt_default_options();
  options.strategy = draw(seed, 0, 2) ? (ckpt_strategy)draw(seed, 0, 4) : CKPT_TWOLEVEL;
  options.schedule = (ckpt_schedule)draw(seed, 0, 1);
  options.snapshots = draw(seed, 1, 9);
  options.stride = sometimes(seed, 1, 20);
  options.min_stride = sometimes(seed, 1, 5);
  options.max_stride = sometimes(seed, 5, 30);
  options.adjoint_interval = sometimes(seed, 1, 9);
  options.archive = draw(seed, 0, 2) ? NULL : "the model's";
  options.compression = (ckpt_compression)sometimes(seed, 0, 1);
  options.disk_limit = draw(seed, 0, 5) ? 0 : draw(seed, 1, 20000);
  options.bandwidth = (double)sometimes(seed, 100000, 3000000); // a transfer takes 0.01 to 3 ms
  options.name = draw(seed, 0, 1) ? "named" : NULL;
  const bool spools = options.strategy == CKPT_TWOLEVEL && options.snapshots > 1;
  options.tape = spools ? (ckpt_tape)draw(seed, 0, 1) : CKPT_TAPE_IN_MEMORY;
  options.tape_precision = (ckpt_precision)sometimes(seed, 0, 1);
  options.levels = options.archive ? (int)draw(seed, 2, 3) : 2;
  options.ranks_per_file = (int)draw(seed, 1, 3);
  // The largest rank below needs at most 576 bytes, and 136 for each step that is taped.
  if (draw(seed, 0, 1))
    options.memory = options.strategy == CKPT_ALL ? 136 * steps + 1 : draw(seed, 576, 2500);
  else
    options.max_distance = sometimes(seed, 1, 9) ? steps / options.snapshots + draw(seed, 1, 5) : 0;
  return options;
}

static Team *draw_team(uint64_t *seed, const Path *folder) {
  const int64_t steps = draw(seed, 0, 3) ? draw(seed, 0, 40) : draw(seed, 41, 150);
  const ckpt_options options = draw_options(seed, steps);
  Team *team = team_create(draw(seed, 0, 4) ? 1 : (int)draw(seed, 2, 4), folder, steps, options);
  const bool needs_steps = options.strategy == CKPT_OFFLINE || options.strategy == CKPT_RESILIENT;
  const bool has_real = draw(seed, 0, 1);
  const bool hides_steps = !needs_steps && draw(seed, 0, 1);
  for (int rank = 0; rank < team->size; rank++) {
    Model *model = &team->ranks[rank];
    model->width = (int)draw(seed, rank == 0, MODEL_WIDTH);
    model->padding_words = (int)draw(seed, 0, MODEL_WIDTH);
    model->reading = (Reading)sometimes(seed, READS_AFTER, READS_BOTH);
    model->on_device = draw(seed, 0, 3) == 0;
    model->has_real = has_real;
    model->hides_steps = hides_steps;
    model->options.machine = draw(seed, 1, 2);
  }
  team_set_hook(team, take_time, NULL);
  is_rough = draw(seed, 0, 3) == 0;
  return team;
}

static void assert_within_budget(const Model *model) {
  const ckpt_options *options = &model->options;
  const ckpt_report report = ckpt_get_report(model->handle);
  const int64_t buffers = 2 * (report.snapshot_bytes + (int64_t)sizeof model->objective);
  int64_t budget = options->snapshots * report.snapshot_bytes + report.tape_bytes + buffers;
  if (options->strategy == CKPT_ALL) budget = model->steps * report.tape_bytes;
  assert_in_range(report.peak_memory_bytes, 0, options->memory > 0 ? options->memory : budget);
}

static void assert_strides_keep_to_the_options(const Model *model) {
  const ckpt_options *options = &model->options;
  const ckpt_report report = ckpt_get_report(model->handle);
  const bool evicts = options->levels == 3 && options->disk_limit > 0;
  if (options->strategy != CKPT_TWOLEVEL || options->stride > 0 || evicts) return;
  for (int64_t i = 0; i + 1 < report.stride_count; i++)
    assert_in_range(report.strides[i], options->min_stride,
                    options->max_stride > 0 ? options->max_stride : model->steps);
}

static void any_run_is_right(void **state) {
  int64_t entries_read = 0;
  for (uint64_t trial = 0; trial < TRIALS; trial++) {
    uint64_t seed = trial;
    Team *team = draw_team(&seed, *state);
    const Model *model = &team->ranks[0];
    team_run(team, model_gradient);
    if (model->status != CKPT_OK || model->mistakes > 0) print_error("trial %d\n", (int)trial);
    team_assert_result(team);
    for (int rank = 0; rank < team->size; rank++) model_assert_right(&team->ranks[rank]);
    const ckpt_options *options = &model->options;
    const ckpt_report report = ckpt_get_report(model->handle);
    entries_read += report.tape_entries_read;
    // The prediction takes it that there is room for the snapshots which a third level lays again.
    if (options->levels == 2 || options->disk_limit == 0)
      assert_int_equal(model->replays, report.predicted_replayed_steps);
    assert_in_range(model->warnings, 0,
                    (options->disk_limit > 0) + (options->tape == CKPT_TAPE_ON_DISK));
    assert_within_budget(model);
    assert_strides_keep_to_the_options(model);
    team_finish(team);
  }
  assert_true(entries_read > 0);
}

static void any_run_is_right_after_suspensions(void **state) {
  int suspensions = 0;
  for (uint64_t trial = TRIALS; trial < 2 * TRIALS; trial++) {
    uint64_t seed = trial;
    Team *team = draw_team(&seed, *state);
    const Model *model = &team->ranks[0];
    int64_t first_steps = 0, reversals = 0;
    for (int round = 0; model->options.name && (round == 0 || model->status == CKPT_SUSPENDED);
         round++) {
      team_suspend_after(team, round < 4 ? draw(&seed, 0, 2 * model->steps) : NEVER);
      team_run(team, model_resume);
      if (model->status == CKPT_SUSPENDED) team_assert_failed(team, CKPT_SUSPENDED, "suspended");
      suspensions += model->status == CKPT_SUSPENDED;
      first_steps += model->first_steps;
      reversals += model->reversals;
      assert_within_budget(model);
    }
    if (model->options.name) {
      if (model->status != CKPT_OK || model->mistakes > 0) print_error("trial %d\n", (int)trial);
      team_assert_result(team);
      assert_int_equal(first_steps, model->steps);
      assert_int_equal(reversals, model->steps);
    }
    team_finish(team);
  }
  assert_true(suspensions > TRIALS / 4);
}

// The last rank fails once it has taken this many steps of any kind.
static int fail_late(Model *model, Call call, int64_t step) {
  const int64_t *allowed = model->hook_data;
  take_time(model, call, step);
  return model->options.rank == model->team->size - 1 &&
         model->first_steps + model->replays + model->reversals > *allowed;
}

static void harm_a_file(uint64_t *seed, const Path *folder) {
  Path files[FOLDER_LIMIT];
  const int count = folder_list(folder, "*", files);
  if (count == 0) return;
  const Path *file = &files[draw(seed, 0, count - 1) % FOLDER_LIMIT];
  struct stat status;
  assert_int_equal(stat(file->text, &status), 0);
  if (status.st_size > 0) file_flip(file, draw(seed, 0, status.st_size - 1));
  if (draw(seed, 0, 1)) unlink(file->text);
}

// Draws all but the name and the tiers anew.
static void change_options(uint64_t *seed, Team *team, const char *archive) {
  ckpt_options options = draw_options(seed, team->ranks[0].steps);
  const bool is_resilient = !team->ranks[0].hides_steps && draw(seed, 0, 2) == 0;
  options.strategy = is_resilient ? CKPT_RESILIENT : CKPT_TWOLEVEL;
  options.memory = 0;
  options.name = "named";
  options.archive = archive;
  options.levels = archive ? (int)draw(seed, 2, 3) : 2;
  if (is_resilient) options.tape = CKPT_TAPE_IN_MEMORY;
  team_set_options(team, options);
}

static void any_run_is_right_after_failures_damage_and_other_options(void **state) {
  int resumes = 0;
  for (uint64_t trial = 2 * TRIALS; trial < 2 * TRIALS + TRIALS / 7; trial++) {
    uint64_t seed = trial;
    Team *team = draw_team(&seed, *state);
    const Model *model = &team->ranks[0];
    const char *archive = model->options.archive;
    for (int rounds_left = 4; rounds_left >= 0; rounds_left--) {
      int64_t allowed = rounds_left > 0 ? draw(&seed, 0, 3 * model->steps) : INT64_MAX;
      change_options(&seed, team, archive);
      team_set_hook(team, fail_late, &allowed);
      team_suspend_after(team, rounds_left > 0 ? draw(&seed, 0, 2 * model->steps) : NEVER);
      team_run(team, model_resume);
      resumes += ckpt_get_report(model->handle).resumed_state > 0;
      if (model->status == CKPT_OK || rounds_left == 0)
        team_assert_result(team);
      else if (model->status != CKPT_SUSPENDED)
        team_assert_failed(team, CKPT_ERROR_CALLBACK, "failed");
      team_end_job(team);
      if (archive && draw(&seed, 0, 3) == 0) folder_remove(&model->directory);
      for (int64_t count = draw(&seed, 0, 3); count > 0; count--)
        harm_a_file(&seed, archive && count % 2 ? &model->archive : &model->directory);
    }
    team_finish(team);
  }
  assert_true(resumes > TRIALS / 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(any_run_is_right),
      FOLDER_TEST(any_run_is_right_after_suspensions),
      FOLDER_TEST(any_run_is_right_after_failures_damage_and_other_options),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
