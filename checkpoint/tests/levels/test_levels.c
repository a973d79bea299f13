// Three levels: the archive at its own pace, a disk tier that is small or lost, and the snapshots
// that the reverse sweep lays again.
#include <unistd.h>

#include "storage/transfer.h"
#include "support/team.h"

enum { STEPS = 240, STRIDE = 4, SNAPSHOTS = 2 };

// At this cap a copy takes hours, so the archive gets only what a suspension hurries there.
static const double CRAWL = 1e-2;

void real_carry_out(Transfer *transfer, Pacer pacer) __asm__("__real_ckpt_transfer_carry_out");
void spare_reads(Transfer *transfer, Pacer pacer) __asm__("__wrap_ckpt_transfer_carry_out");

// A read from the archive would take as long.
void spare_reads(Transfer *transfer, Pacer pacer) {
  real_carry_out(transfer, transfer->kind == TRANSFER_READ ? (Pacer){0} : pacer);
}

static Team *create(const Path *folder, int size, double bandwidth) {
  ckpt_options options = ckpt_default_options();
  options.schedule = CKPT_REVOLVE;
  options.snapshots = SNAPSHOTS;
  options.stride = STRIDE;
  options.archive = "the model's";
  options.levels = 3;
  options.bandwidth = bandwidth;
  options.name = "three levels";
  return team_create(size, folder, STEPS, options);
}

static int count(const Path *folder, const char *pattern) {
  Path files[FOLDER_LIMIT];
  return folder_list(folder, pattern, files);
}

static void wipe_the_disk(Team *team) {
  team_end_job(team);
  folder_remove(&team->ranks[0].directory);
}

static void the_disk_tier_does_not_wait_for_the_archive(void **state) {
  Team *team = create(*state, 3, CRAWL);
  const Model *model = &team->ranks[0];
  team_run(team, model_forward);
  assert_int_equal(ckpt_get_report(model->handle).stride_count, STEPS / STRIDE);
  assert_in_range(count(&model->directory, "*-state*-rank2.ckpt"), STEPS / STRIDE - 1, STEPS);
  assert_int_equal(count(&model->archive, "*-rank2.ckpt"), 0);
  team_run(team, model_reverse);
  team_assert_result(team);
  assert_int_equal(model->warnings, 0);
  team_finish(team);
}

static void a_suspended_run_needs_only_the_archive(void **state) {
  for (int i = 0; i < 4; i++) {
    Team *team = create(*state, i & 1 ? 3 : 1, CRAWL);
    const Model *model = &team->ranks[0];
    for (int rank = 0; i & 2 && rank < team->size; rank++)
      team->ranks[rank].options.ranks_per_file = 2;
    int64_t first_steps = 0, reversals = 0;
    for (int job = 0; job == 0 || model->status == CKPT_SUSPENDED; job++) {
      wipe_the_disk(team);
      team_suspend_after(team, job < 3 ? 70 : 400);
      team_run(team, model_resume);
      assert_int_equal(model->warnings, 0);
      first_steps += model->first_steps;
      reversals += model->reversals;
      assert_in_range(count(&model->archive, "*-adjoint*-rank*0[t.]*ckpt"), 0, 2);
    }
    team_assert_result(team);
    assert_int_equal(first_steps, STEPS);
    assert_int_equal(reversals, STEPS);
    team_finish(team);
  }
}

static void the_loss_of_one_node_costs_one_warning(void **state) {
  Team *team = team_suspend(create(*state, 3, CRAWL), 100);
  const Model *model = &team->ranks[0];
  team_end_job(team);
  Path files[FOLDER_LIMIT];
  for (int i = folder_list(&model->directory, "*-rank2.ckpt", files) - 1; i >= 0; i--)
    unlink(files[i].text);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->first_steps, STEPS - 100);
  assert_int_equal(model->warnings, 1);
  assert_contains(model->warning, "some ranks lack");
  team_finish(team);
}

// The archive has only states 0 and STEPS - 1 then.
static Team *suspend_at_the_end(const Path *folder) {
  Team *team = team_suspend(create(folder, 3, CRAWL), STEPS - 1);
  wipe_the_disk(team);
  return team;
}

static void a_long_stride_is_run_once_to_lay_its_snapshots(void **state) {
  Team *team = suspend_at_the_end(*state);
  const Model *model = &team->ranks[0];
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->replays, ckpt_get_report(model->handle).predicted_replayed_steps);
  assert_in_range(model->replays, 2 * STEPS - 20, 2 * STEPS + 20);
  assert_true(least_advances(STEPS - 1, SNAPSHOTS) > 10 * STEPS);
  team_finish(team);
}

// They have the sums of the whole first sweep.
static void a_first_sweep_never_resumes_from_those(void **state) {
  Team *team = suspend_at_the_end(*state);
  const Model *model = &team->ranks[0];
  team_suspend_after(team, STEPS / 2);
  team_run(team, model_resume);
  team_end_job(team);
  Path files[FOLDER_LIMIT];
  const Path *tiers[] = {&model->directory, &model->archive};
  const char *patterns[] = {"*-final*", "*-state000000239*"};
  for (int i = 0; i < 4; i++)
    while (folder_list(tiers[i / 2], patterns[i % 2], files) > 0) unlink(files[0].text);
  assert_true(count(&model->directory, "*-state*") > 30);
  team_suspend_after(team, NEVER);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->first_steps, STEPS);
  team_finish(team);
}

static int watch_limit(Model *model, Call call, int64_t step) {
  (void)call, (void)step;
  model->mistakes += folder_bytes(&model->directory, "*") > model->options.disk_limit;
  return 0;
}

static void a_small_disk_tier_keeps_the_newest_snapshots(void **state) {
  int64_t replays[2];
  for (int levels = 2; levels <= 3; levels++) {
    Team *team = create(*state, 1, levels == 3 ? CRAWL : 0);
    Model *model = &team->ranks[0];
    model->options.levels = levels;
    model->options.disk_limit = 6000;
    team_set_hook(team, watch_limit, NULL);
    team_run(team, model_gradient);
    team_assert_result(team);
    assert_int_equal(model->warnings, levels == 2);
    replays[levels - 2] = model->replays;
    team_finish(team);
  }
  assert_true(replays[1] < replays[0] / 2);
}

static int break_the_archive(Model *model, Call call, int64_t step) {
  if (call == CALL_FLUSH && step == 0 && model->options.rank == 0) rmdir(model->archive.text);
  return 0;
}

static void an_archive_that_fails_costs_one_warning(void **state) {
  Team *team = create(*state, 3, 0);
  const Model *model = &team->ranks[0];
  team_set_hook(team, break_the_archive, NULL);
  team_suspend(team, 100);
  assert_int_equal(model->warnings, 1);
  assert_contains(model->warning, "stay on the disk tier");
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->first_steps, STEPS - 100);
  team_finish(team);
}

static void a_run_that_is_never_reversed_keeps_two_in_the_archive(void **state) {
  Team *team = create(*state, 1, 0);
  Model *model = &team->ranks[0];
  model->callbacks.reverse = NULL;
  for (int job = 0; job < 5; job++) {
    wipe_the_disk(team_suspend(team, 30));
    assert_in_range(count(&model->archive, "*"), 1, 2);
  }
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->first_steps, STEPS - 5 * 30);
  team_finish(team);
}

static void three_levels_need_an_archive_of_their_own(void **state) {
  for (int i = 0; i < 2; i++) {
    Team *team = create(*state, 1, 0);
    Model *model = &team->ranks[0];
    model->options.archive = i ? model->options.directory : NULL;
    team_run(team, model_gradient);
    team_assert_failed(team, CKPT_ERROR_ARGUMENT, "three levels need an archive");
    team_destroy(team);
  }
  rmdir(folder_join(*state, "checkpoints").text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(the_disk_tier_does_not_wait_for_the_archive),
      FOLDER_TEST(a_suspended_run_needs_only_the_archive),
      FOLDER_TEST(the_loss_of_one_node_costs_one_warning),
      FOLDER_TEST(a_long_stride_is_run_once_to_lay_its_snapshots),
      FOLDER_TEST(a_first_sweep_never_resumes_from_those),
      FOLDER_TEST(a_small_disk_tier_keeps_the_newest_snapshots),
      FOLDER_TEST(an_archive_that_fails_costs_one_warning),
      FOLDER_TEST(a_run_that_is_never_reversed_keeps_two_in_the_archive),
      FOLDER_TEST(three_levels_need_an_archive_of_their_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
