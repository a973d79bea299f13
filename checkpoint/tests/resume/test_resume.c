// Named runs: what a resume accepts, refuses and survives, and which files stay.
#include <stdio.h>
#include <unistd.h>

#include "support/team.h"

enum { STEPS = 24, STRIDE = 4, IN_FORWARD = 14, IN_REVERSE = 45 };

static ckpt_options named_options(void) {
  ckpt_options options = ckpt_default_options();
  options.snapshots = 3;
  options.stride = STRIDE;
  options.name = "a run";
  options.fingerprint = "mesh = 4 x 4\nviscosity = 0.01\n";
  options.arithmetic = "one processor";
  return options;
}

static Team *suspended(const Path *folder, int size, int64_t steps_done) {
  return team_suspend(team_create(size, folder, STEPS, named_options()), steps_done);
}

static int count_files(const Team *team) {
  return folder_count(team->ranks[0].directory.text);
}

static void a_suspension_redoes_nothing_and_follows_a_flush(void **state) {
  for (int64_t steps_done = 1; steps_done < 2 * STEPS + 15; steps_done++) {
    Team *team = suspended(*state, 3, steps_done);
    const Model *model = &team->ranks[0];
    const int64_t position = model->position, adjoint_position = model->adjoint_position;
    assert_int_equal(model->flushed[CKPT_FORWARD_SWEEP], position);
    assert_int_equal(model->flushed[CKPT_REVERSE_SWEEP], adjoint_position);
    team_run(team, model_resume);
    team_assert_result(team);
    assert_int_equal(model->first_steps, STEPS - position);
    assert_int_equal(model->reversals, adjoint_position);
    team_finish(team);
  }
}

static void a_finished_run_keeps_its_result_until_it_is_discarded(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  team_run(team, model_resume);
  for (int again = 0; again < 2; again++) {
    team_run(team, model_resume);
    team_assert_result(team);
    const Model *model = &team->ranks[0];
    assert_int_equal(model->first_steps + model->replays + model->reversals + model->warnings, 0);
    assert_int_equal(count_files(team), 3 * 3); // state 0, the final state and the adjoint
  }
  team_finish(team);
}

static void a_first_sweep_never_uses_an_earlier_runs_files(void **state) {
  Team *team = suspended(*state, 3, IN_REVERSE);
  for (int gradient = 0; gradient < 20; gradient++) {
    for (int rank = 0; rank < 3; rank++) team->ranks[rank].seed += 10;
    team_run(team, model_gradient);
    team_assert_result(team);
    model_assert_right(&team->ranks[0]);
    assert_in_range(count_files(team), 0, 3 * 2 * 4);
  }
  team_finish(team);
}

static void assert_refused(Team *team, const char *text) {
  const int files = count_files(team);
  team_run(team, model_resume);
  team_assert_failed(team, CKPT_ERROR_MISMATCH, text);
  assert_int_equal(team->ranks[0].first_steps, 0);
  assert_int_equal(count_files(team), files);
  team_destroy(team);
}

static void another_problem_is_refused_saying_what_differs(void **state) {
  Team *original = suspended(*state, 3, IN_REVERSE), *team;
  ckpt_options options = named_options();
  assert_refused(team_create(2, *state, STEPS, options), "ranks is 3, and this run's is 2");
  assert_refused(team_create(4, *state, STEPS, options), "ranks is 3, and this run's is 4");
  assert_refused(team_create(3, *state, STEPS + 1, options), "steps is 24, and this run's is 25");
  team = team_create(3, *state, STEPS, options);
  team->ranks[2].width--;
  assert_refused(team, "'field' of 64 bytes where this run has 'field' of 56 bytes");
  team = team_create(3, *state, STEPS, options);
  team->ranks[2].seed++;
  assert_refused(team, "another initial state");
  options.fingerprint = "mesh = 4 x 4\nviscosity = 0.02\n";
  assert_refused(team_create(3, *state, STEPS, options),
                 "'viscosity = 0.01' where this run has 'viscosity = 0.02'");
  options.fingerprint = "force = 1\nmesh = 4 x 4\nviscosity = 0.01\n";
  assert_refused(team_create(3, *state, STEPS, options), "no such line where this run has 'force");
  team_run(original, model_resume);
  team_assert_result(original);
  assert_int_equal(original->ranks[0].first_steps, 0);
  team_finish(original);
}

static void options_that_cannot_change_the_result_may_change(void **state) {
  for (int trial = 0; trial < 4; trial++) {
    team_destroy(suspended(*state, 3, trial % 2 ? IN_FORWARD : IN_REVERSE));
    ckpt_options options = named_options();
    options.strategy = trial / 2 ? CKPT_RESILIENT : CKPT_TWOLEVEL;
    options.snapshots = 2;
    options.stride = 7;
    options.bandwidth = 1e7;
    options.compression = CKPT_LOSSLESS;
    options.archive = "the model's";
    Team *team = team_create(3, *state, STEPS, options);
    team_run(team, model_resume);
    team_assert_result(team);
    assert_int_equal(team->ranks[0].first_steps, trial % 2 ? STEPS - IN_FORWARD : 0);
    team_finish(team);
  }
}

// Changes a snapshot's bits, and neither the field nor its norm.
static int round_otherwise(Model *model, Call call, int64_t step) {
  (void)step;
  model->padding[0] += call == CALL_REPLAY;
  return 0;
}

static double another_norm(void *context) {
  (void)context;
  return 1;
}

static Team *resume_with_other_rounding(const Path *folder, const char *arithmetic,
                                        double (*norm)(void *)) {
  Team *team = team_create(1, folder, STEPS, named_options());
  Model *model = &team->ranks[0];
  model->padding_words = 1;
  team_suspend(team, STEPS + 1);
  model->options.arithmetic = arithmetic;
  model->hook = round_otherwise;
  if (norm) model->callbacks.norm = norm;
  team_run(team, model_resume);
  return team;
}

static void other_arithmetic_warns_and_is_checked_by_its_norm(void **state) {
  Team *team = resume_with_other_rounding(*state, "one processor", NULL);
  team_assert_failed(team, CKPT_ERROR_REPLAY, "in no region");
  team_finish(team);

  team = resume_with_other_rounding(*state, "another", NULL);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].warnings, 1);
  assert_contains(team->ranks[0].warning, "'one processor' where this run has 'another'");
  team_finish(team);

  team = resume_with_other_rounding(*state, "another", another_norm);
  team_assert_failed(team, CKPT_ERROR_REPLAY, "its norm is 1 and was");
  team_finish(team);
}

static void a_norm_may_come_with_the_other_arithmetic(void **state) {
  Team *team = team_create(1, *state, STEPS, named_options());
  Model *model = &team->ranks[0];
  model->callbacks.norm = NULL;
  team_suspend(team, STEPS + 1);
  model->options.arithmetic = "a later build";
  model->callbacks.norm = another_norm;
  team_run(team, model_resume);
  team_assert_result(team);
  team_finish(team);
}

static void note_file(void *context, const ckpt_event *event) {
  Model *model = context;
  const Path *file = model->hook_data;
  model->warnings += event->kind == CKPT_EVENT_WARNING && strstr(event->text, file->text);
}

typedef enum { FLIP_HEADER, FLIP_PAYLOAD, TRUNCATE, DELETE, HARMS } Harm;

static void harm_file(const Path *file, Harm harm) {
  Bytes content = file_load(file);
  if (harm == FLIP_HEADER) content.data[41] ^= 1;
  if (harm == FLIP_PAYLOAD) content.data[content.bytes - 9] ^= 1;
  file_save(file, content.data, content.bytes - (harm == TRUNCATE));
  if (harm == DELETE) unlink(file->text);
}

// With several ranks, the others' files show that even the newest is missing.
static void harm_to_any_one_file_costs_a_warning_that_names_it(void **state) {
  int trials = 0;
  for (int sweep = 0; sweep < 2; sweep++)
    for (int victim = 0, count = 1; victim < count; victim++)
      for (Harm harm = 0; harm < HARMS; harm++, trials++) {
        Team *team = suspended(*state, 3, sweep ? IN_REVERSE : IN_FORWARD);
        Path files[FOLDER_LIMIT];
        count = folder_list(&team->ranks[0].directory, "*", files);
        harm_file(&files[victim], harm);
        team_set_hook(team, NULL, &files[victim]);
        for (int rank = 0; rank < 3; rank++) team->ranks[rank].callbacks.event = note_file;
        team_run(team, model_resume);
        team_assert_result(team);
        assert_int_equal(team->ranks[0].warnings, 1);
        team_finish(team);
      }
  assert_int_equal(trials, HARMS * 3 * 2 * 5);
}

static void a_single_rank_notices_a_missing_snapshot(void **state) {
  Team *team = suspended(*state, 1, IN_FORWARD);
  Path file;
  assert_true(folder_find(&team->ranks[0].directory, STRIDE, 0, &file));
  unlink(file.text);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_contains(team->ranks[0].warning, file.text);
  team_finish(team);
}

static int count_most_files(Model *model, Call call, int64_t step) {
  (void)call, (void)step;
  int *most = model->hook_data;
  const int count = folder_count(model->directory.text);
  if (count > *most) *most = count;
  return 0;
}

static void a_run_that_is_never_reversed_keeps_only_its_latest(void **state) {
  Team *team = team_create(1, *state, 10 * STEPS, named_options());
  Model *model = &team->ranks[0];
  model->callbacks.reverse = NULL;
  int most = 0;
  team_set_hook(team, count_most_files, &most);
  const int64_t expected_steps[] = {101, 101, 38, 0};
  for (int round = 0; round < 4; round++) {
    team_suspend_after(team, 101);
    team_run(team, model_resume);
    assert_int_equal(model->status, round < 2 ? CKPT_SUSPENDED : CKPT_OK);
    assert_int_equal(model->first_steps, expected_steps[round]);
    assert_int_equal(model->warnings, 0);
  }
  team_assert_result(team);
  assert_in_range(most, 2, 4);
  assert_int_equal(ckpt_reverse(model->handle), CKPT_ERROR_ARGUMENT);
  team_finish(team);
}

static void so_does_one_whose_jobs_are_shorter_than_a_stride(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].callbacks.reverse = NULL;
  for (int job = 0; job < 6; job++)
    assert_int_equal(count_files(team_suspend(team, STRIDE - 1)), 3 * 2);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].first_steps, STEPS - 6 * (STRIDE - 1));
  assert_int_equal(team->ranks[0].warnings, 0);
  team_finish(team);
}

static void a_discard_removes_our_files_and_no_others(void **state) {
  ckpt_options options = named_options();
  options.name = "a neighbor";
  Team *neighbor = team_suspend(team_create(3, *state, STEPS, options), IN_REVERSE);
  const Path folder = neighbor->ranks[0].directory;
  const int theirs = count_files(neighbor);
  Team *team = suspended(*state, 5, IN_FORWARD);
  assert_int_equal(team->ranks[0].warnings, 0);
  team_destroy(team);
  Path files[FOLDER_LIMIT], copy;
  assert_int_equal(folder_list(&folder, "*-rank4.ckpt", files), 5);
  snprintf(copy.text, sizeof copy.text, "%.500s.copy", files[0].text);
  file_save(&copy, "", 0);

  team = team_create(2, *state, 0, named_options());
  for (int rank = 0; rank < 2; rank++) team->ranks[rank].width = 0;
  team_run(team, model_discard);
  assert_int_equal(team->ranks[0].status, CKPT_OK);
  team_destroy(team);
  assert_int_equal(unlink(copy.text), 0);
  assert_int_equal(count_files(neighbor), theirs);
  team_run(neighbor, model_resume);
  team_assert_result(neighbor);
  assert_int_equal(neighbor->ranks[0].first_steps + neighbor->ranks[0].warnings, 0);
  team_finish(neighbor);
}

static Team *on_two_nodes(const Path *folder, int size) {
  Team *team = team_create(size, folder, STEPS, named_options());
  for (int rank = size / 2; rank < size; rank++)
    team->ranks[rank].directory = folder_join(folder, "second node");
  return team;
}

static void a_discard_clears_nodes_that_had_other_ranks(void **state) {
  team_destroy(team_suspend(on_two_nodes(*state, 4), IN_FORWARD));
  Team *team = on_two_nodes(*state, 3);
  team_run(team, model_discard);
  assert_int_equal(rmdir(team->ranks[2].directory.text), 0);
  team_finish(team);
}

static int fail_reversing_step_9(Model *model, Call call, int64_t step) {
  (void)model;
  return call == CALL_REVERSE && step == 9;
}

static void assert_reversals_after_failure(Team *team, int64_t reversals) {
  team_set_hook(team, fail_reversing_step_9, NULL);
  team_run(team, model_resume);
  team_assert_failed(team, CKPT_ERROR_CALLBACK, "adjoint of step 9");
  team_set_hook(team, NULL, NULL);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].reversals, reversals);
  team_finish(team);
}

static void a_failed_run_resumes_from_its_adjoint_interval(void **state) {
  ckpt_options options = named_options();
  options.stride = STEPS;
  options.adjoint_interval = 5;
  Team *team = team_create(3, *state, STEPS, options);
  assert_reversals_after_failure(team, 10);
}

// Its last stride is then empty.
static void a_run_that_ends_where_it_was_suspended_saves_its_adjoint(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].hides_steps = true;
  team_suspend(team, IN_FORWARD);
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].steps = IN_FORWARD;
  assert_reversals_after_failure(team, 3 * STRIDE);
}

static void no_reversal_is_skipped_without_an_adjoint_state(void **state) {
  Team *team = team_create(1, *state, STEPS, named_options());
  team->ranks[0].width = 0;
  team->ranks[0].callbacks.resumed = NULL;
  team_suspend(team, IN_REVERSE);
  team_run(team, model_resume);
  assert_int_equal(team->ranks[0].status, CKPT_ERROR_ARGUMENT);
  assert_contains(ckpt_message(team->ranks[0].handle), "CKPT_ADJOINT_STATE");
  team_finish(team);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_suspension_redoes_nothing_and_follows_a_flush),
      FOLDER_TEST(a_finished_run_keeps_its_result_until_it_is_discarded),
      FOLDER_TEST(a_first_sweep_never_uses_an_earlier_runs_files),
      FOLDER_TEST(another_problem_is_refused_saying_what_differs),
      FOLDER_TEST(options_that_cannot_change_the_result_may_change),
      FOLDER_TEST(other_arithmetic_warns_and_is_checked_by_its_norm),
      FOLDER_TEST(a_norm_may_come_with_the_other_arithmetic),
      FOLDER_TEST(harm_to_any_one_file_costs_a_warning_that_names_it),
      FOLDER_TEST(a_single_rank_notices_a_missing_snapshot),
      FOLDER_TEST(a_run_that_is_never_reversed_keeps_only_its_latest),
      FOLDER_TEST(so_does_one_whose_jobs_are_shorter_than_a_stride),
      FOLDER_TEST(a_discard_removes_our_files_and_no_others),
      FOLDER_TEST(a_discard_clears_nodes_that_had_other_ranks),
      FOLDER_TEST(a_failed_run_resumes_from_its_adjoint_interval),
      FOLDER_TEST(a_run_that_ends_where_it_was_suspended_saves_its_adjoint),
      FOLDER_TEST(no_reversal_is_skipped_without_an_adjoint_state),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
