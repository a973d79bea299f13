// Processes that are killed, and the new ones that finish their work.
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/team.h"

enum { STEPS = 24, STRIDE = 4, SNAPSHOTS = 6 };

// The linker sends the library's calls here, and a wrapper has no other place for its state. The
// moments before and after each rename count alike.
static atomic_long moments_left = -1;

int real_rename(const char *from, const char *to) __asm__("__real_rename");
int fatal_rename(const char *from, const char *to) __asm__("__wrap_rename");

static void pass_moment(void) {
  if (atomic_fetch_sub(&moments_left, 1) == 0) kill(getpid(), SIGKILL);
}

int fatal_rename(const char *from, const char *to) {
  pass_moment();
  const int result = real_rename(from, to);
  pass_moment();
  return result;
}

static Team *create(const Path *folder, int size, ckpt_strategy strategy, bool archives) {
  ckpt_options options = ckpt_default_options();
  options.strategy = strategy;
  options.snapshots = SNAPSHOTS;
  options.stride = options.max_distance = STRIDE;
  options.archive = archives ? "the model's" : NULL;
  options.name = "killed";
  return team_create(size, folder, STEPS, options);
}

// Runs the team in a child. Returns whether that was killed, and not let finish.
static bool run_in_child(Team *team, long moments) {
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    moments_left = moments;
    team_run(team, model_resume);
    const bool succeeded = team->ranks[0].status == CKPT_OK;
    team_destroy(team);
    _exit(!succeeded);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0);
  return WIFSIGNALED(status);
}

static int die(Model *model, Call call, int64_t step) {
  const Moment *moment = model->hook_data;
  if (call == moment->call && step == moment->step) kill(getpid(), SIGKILL);
  return 0;
}

static void resume_after_kill_at(const Path *folder, int size, ckpt_strategy strategy,
                                 Moment moment) {
  Team *team = create(folder, size, strategy, false);
  team_set_hook(team, die, &moment);
  assert_true(run_in_child(team, -1));
  team_set_hook(team, NULL, NULL);
  team_run(team, model_resume);
  team_assert_result(team);
  // The stride in hand is redone, and the one whose file was on its way.
  const Model *model = &team->ranks[0];
  if (moment.call == CALL_STEP)
    assert_in_range(model->first_steps, STEPS - moment.step, STEPS - moment.step + 2 * STRIDE);
  else if (strategy == CKPT_TWOLEVEL)
    assert_in_range(model->reversals, moment.step + 1, moment.step + 2 * STRIDE);
  team_finish(team);
}

static void a_new_process_resumes_at_every_step_of_both_sweeps(void **state) {
  for (int64_t step = 0; step < STEPS; step++)
    for (int i = 0; i < 4; i++)
      resume_after_kill_at(*state, step % 2 ? 1 : 3, i / 2 ? CKPT_RESILIENT : CKPT_TWOLEVEL,
                           (Moment){i % 2 ? CALL_REVERSE : CALL_STEP, step});
}

static int64_t step_of(const Path *file) {
  const char *name = strrchr(file->text, '/');
  return strtoll(name + strlen("/run0123456789abcdef-") +
                     strcspn(name + strlen("/run0123456789abcdef-"), "0123456789"),
                 NULL, 10);
}

// On one rank, a file that has its name is whole, and so must be used.
static void a_finished_write_is_never_lost(void **state) {
  bool killed = true;
  long moment = 0;
  for (; killed; moment++) {
    Team *team = create(*state, 1, CKPT_TWOLEVEL, false);
    const Model *model = &team->ranks[0];
    killed = run_in_child(team, moment);
    Path files[FOLDER_LIMIT];
    const int states = folder_list(&model->directory, "*-state*.ckpt", files);
    int64_t newest = states > 1 ? step_of(&files[states - 1]) : -1;
    if (folder_list(&model->directory, "*-final*.ckpt", files) > 0) newest = STEPS;
    const bool has_adjoint = folder_list(&model->directory, "*-adjoint*.ckpt", files) > 0;
    team_run(team, model_resume);
    team_assert_result(team);
    const ckpt_report report = ckpt_get_report(model->handle);
    assert_int_equal(report.resumed_state, newest);
    assert_int_equal(report.resumed_adjoint_state, has_adjoint ? step_of(&files[0]) : -1);
    assert_int_equal(model->warnings, 0);
    team_finish(team);
  }
  assert_true(moment > 4 * (STEPS / STRIDE));
}

static void repeated_kills_amid_transfers_lose_nothing(void **state) {
  int kills = 0;
  for (uint64_t trial = 0; trial < 40; trial++) {
    uint64_t seed = trial;
    Team *team = create(*state, 3, trial % 3 ? CKPT_TWOLEVEL : CKPT_RESILIENT, trial % 2);
    for (int round = 0; round < 3; round++) kills += run_in_child(team, draw(&seed, 0, 50));
    team_run(team, model_resume);
    team_assert_result(team);
    team_finish(team);
  }
  assert_true(kills > 40);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_new_process_resumes_at_every_step_of_both_sweeps),
      FOLDER_TEST(a_finished_write_is_never_lost),
      FOLDER_TEST(repeated_kills_amid_transfers_lose_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
