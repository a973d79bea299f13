// Several ranks: they take the same steps, and what fails on one fails on all.
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "support/team.h"

static const ckpt_strategy strategies[] = {CKPT_TWOLEVEL, CKPT_OFFLINE, CKPT_ALL, CKPT_ONLINE,
                                           CKPT_RESILIENT};
enum { STRATEGIES = sizeof strategies / sizeof *strategies };

static ckpt_options options_for(ckpt_strategy strategy, int64_t stride) {
  ckpt_options options = ckpt_default_options();
  options.strategy = strategy;
  options.schedule = CKPT_REVOLVE;
  options.snapshots = 3;
  options.stride = stride;
  options.min_stride = 1;
  return options;
}

static void assert_all_right(const Team *team, int64_t warnings) {
  const ckpt_report first = ckpt_get_report(team->ranks[0].handle);
  for (int rank = 0; rank < team->size; rank++) {
    const Model *model = &team->ranks[rank];
    const ckpt_report report = ckpt_get_report(model->handle);
    model_assert_right(model);
    assert_int_equal(model->warnings, warnings);
    assert_string_equal(model->warning, team->ranks[0].warning);
    assert_int_equal(report.snapshot_bytes, (MODEL_WIDTH + 1) * sizeof(uint64_t));
    assert_int_equal(report.tape_bytes, MODEL_WIDTH * sizeof(uint64_t));
    assert_int_equal(report.peak_memory_bytes, first.peak_memory_bytes);
    assert_int_equal(report.stride_count, first.stride_count);
    assert_memory_equal(report.strides, first.strides, first.stride_count * sizeof(int64_t));
  }
}

static void uneven_ranks_agree_about_once_a_step(void **state) {
  for (int size = 3; size <= TEAM_LIMIT; size++)
    for (int i = 0; i < STRATEGIES; i++) {
      Team *team = team_create(size, *state, 45, options_for(strategies[i], 10));
      team_set_hook(team, team_communicate, NULL);
      team_run(team, model_forward);
      assert_in_range(team->ranks[0].agreements, 1, 2 * 45);
      team->ranks[0].agreements = 0;
      team_run(team, model_reverse);
      assert_in_range(team->ranks[0].agreements, 1, 45 + team->ranks[0].replays + 7);
      assert_all_right(team, 0);
      assert_int_equal(folder_count(((Path *)*state)->text), 0);
      team_destroy(team);
    }
}

// Under the cap, the empty rank's transfers end long before the others'.
static void ranks_agree_on_auto_strides(void **state) {
  ckpt_options options = options_for(CKPT_TWOLEVEL, 0);
  options.bandwidth = 1e5;
  Team *team = team_create(4, *state, 300, options);
  team_set_hook(team, team_communicate, NULL);
  for (int gradient = 0; gradient < 3; gradient++) {
    team_run(team, model_gradient);
    assert_all_right(team, 0);
    model_assert_optimal_strides(&team->ranks[0]);
  }
  team_destroy(team);
}

// Once its own communication is over, as the header allows.
static int fail_on_rank_2(Model *model, Call call, int64_t step) {
  const Call *failing = model->hook_data;
  team_communicate(model, call, step);
  return model->options.rank == 2 && call == *failing && step >= 6 ? 9 : 0;
}

static void a_callback_fails_on_one_rank(void **state) {
  const char *const messages[] = {"step 6 failed on rank 2", "the replay of step",
                                  "adjoint of step 29 failed on rank 2", "the flush at state",
                                  "copying region 'field'"};
  for (int i = 0; i < STRATEGIES; i++)
    for (Call call = CALL_STEP; call <= CALL_COPY; call++) {
      const bool has_disk = strategies[i] == CKPT_TWOLEVEL || strategies[i] == CKPT_RESILIENT;
      if ((strategies[i] == CKPT_ALL && call == CALL_REPLAY) || (!has_disk && call == CALL_FLUSH))
        continue;
      ckpt_options options = options_for(strategies[i], 5);
      options.name = call == CALL_FLUSH ? "named" : NULL;
      Team *team = team_create(4, *state, 30, options);
      team->ranks[2].on_device = true;
      team_set_hook(team, fail_on_rank_2, &call);
      team_run(team, model_gradient);
      team_assert_failed(team, CKPT_ERROR_CALLBACK, messages[call]);
      team_set_hook(team, NULL, NULL);
      team_run(team, model_gradient);
      assert_all_right(team, 0);
      team_run(team, model_discard);
      team_destroy(team);
    }
}

// Stands for a counter that is in no region.
static int drift_on_rank_2(Model *model, Call call, int64_t step) {
  if (model->options.rank == 2 && call == CALL_REPLAY) model->state.older++;
  return team_communicate(model, call, step);
}

static void a_replay_that_differs_gets_the_named_error(void **state) {
  for (int i = 0; i < STRATEGIES; i++)
    for (int trial = 0; strategies[i] != CKPT_ALL && trial < 8; trial++) {
      ckpt_options options = options_for(strategies[i], trial % 2 ? 7 : 100);
      options.schedule = trial / 2 % 2 ? CKPT_MIXED : CKPT_REVOLVE;
      Team *team = team_create(3, *state, 30, options);
      const bool may_hide = strategies[i] == CKPT_TWOLEVEL || strategies[i] == CKPT_ONLINE;
      for (int rank = 0; rank < 3; rank++) team->ranks[rank].hides_steps = may_hide && trial >= 4;
      team_set_hook(team, drift_on_rank_2, NULL);
      team_run(team, model_gradient);
      team->ranks[2].mistakes = 0;
      team_assert_failed(team, CKPT_ERROR_REPLAY, "differs from the first run");
      assert_contains(ckpt_message(team->ranks[0].handle), "on rank 2");
      team_destroy(team);
    }
}

static void assert_refused(Team *team, ckpt_status status, const char *text) {
  team_set_hook(team, team_communicate, NULL);
  team_run(team, model_gradient);
  team_assert_failed(team, status, text);
  assert_int_equal(team->ranks[0].first_steps, 0);
  team_destroy(team);
}

static void one_rank_cannot_start(void **state) {
  const ckpt_options options = options_for(CKPT_TWOLEVEL, 5);
  Team *team = team_create(3, *state, 30, options);
  team->ranks[1].options.snapshots = 0;
  assert_refused(team, CKPT_ERROR_ARGUMENT, "at least one snapshot");

  team = team_create(3, *state, 30, options);
  team->ranks[2].options.stride = 6;
  assert_refused(team, CKPT_ERROR_ARGUMENT, "the ranks differ");

  team = team_create(3, *state, 30, options);
  team->ranks[2].options.rank = 0;
  assert_refused(team, CKPT_ERROR_ARGUMENT, "not all different");

  team = team_create(3, *state, 30, options);
  team->ranks[2].options.directory = "/dev/null";
  assert_refused(team, CKPT_ERROR_IO, "'/dev/null'");

  team = team_create(3, *state, 30, options);
  model_open(&team->ranks[2]);
  ckpt_add_region(team->ranks[2].handle, &(ckpt_region){.name = "field"});
  assert_refused(team, CKPT_ERROR_ARGUMENT, "'field' was added twice");

  // The tape is refused before the region is ever read.
  team = team_create(3, *state, 30, options_for(CKPT_ALL, 0));
  model_open(&team->ranks[1]);
  const unsigned taped = CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE;
  ckpt_add_region(team->ranks[1].handle,
                  &(ckpt_region){"vast", team, PTRDIFF_MAX / 16, taped, NULL, NULL});
  assert_refused(team, CKPT_ERROR_MEMORY, "out of memory");
}

// Rank 2's directory is away from the end of step outage[0] to the end of step outage[1].
static int move_directory(Model *model, Call call, int64_t step) {
  const int64_t *outage = model->hook_data;
  char away[sizeof model->directory + 8];
  snprintf(away, sizeof away, "%s.away", model->directory.text);
  if (model->options.rank == 2 && call == CALL_STEP && step == outage[0]) {
    for (Path file; !folder_find(&model->directory, step / 5 * 5, 2, &file);)
      nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    rename(model->directory.text, away);
  }
  if (model->options.rank == 2 && call == CALL_STEP && step == outage[1])
    rename(away, model->directory.text);
  return team_communicate(model, call, step);
}

static void a_write_fails_on_one_rank(void **state) {
  Team *team = team_create(3, *state, 42, options_for(CKPT_TWOLEVEL, 5));
  team->ranks[2].directory = folder_join(*state, "local");
  // The write of state 10 fails for certain; that of 15 races with the directory's return.
  team_set_hook(team, move_directory, (int64_t[]){9, 15});
  team_run(team, model_gradient);
  assert_all_right(team, 1);
  assert_non_null(strstr(team->ranks[0].warning, "state000000010-rank2"));
  model_assert_optimal_strides(&team->ranks[0]);
  const ckpt_report report = ckpt_get_report(team->ranks[0].handle);
  assert_true(report.strides[1] == 10 || report.strides[1] == 15);
  assert_int_equal(report.strides[2], 5);
  team_destroy(team);
}

static void a_read_fails_on_one_rank(void **state) {
  for (int64_t lost = 0; lost <= 10; lost += 10) {
    Team *team = team_create(3, *state, 30, options_for(CKPT_TWOLEVEL, 5));
    team_set_hook(team, team_communicate, NULL);
    team_run(team, model_forward);
    Path file;
    assert_true(folder_find(&team->ranks[2].directory, lost, 2, &file));
    unlink(file.text);
    team_run(team, model_reverse);
    if (lost == 0)
      team_assert_failed(team, CKPT_ERROR_IO, file.text);
    else
      assert_all_right(team, 1);
    team_destroy(team);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(uneven_ranks_agree_about_once_a_step),
      FOLDER_TEST(ranks_agree_on_auto_strides),
      FOLDER_TEST(a_callback_fails_on_one_rank),
      FOLDER_TEST(one_rank_cannot_start),
      FOLDER_TEST(a_replay_that_differs_gets_the_named_error),
      FOLDER_TEST(a_write_fails_on_one_rank),
      FOLDER_TEST(a_read_fails_on_one_rank),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
