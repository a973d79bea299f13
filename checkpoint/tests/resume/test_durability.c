// The order in which files come and go: none is trusted, and none goes, before the right moment.
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/team.h"

enum { STEPS = 24, STRIDE = 4, IN_FORWARD = 14, IN_REVERSE = 45 };

// The linker sends the library's calls here, and a wrapper has no other place for its state. Files
// whose paths match these patterns cannot be synced, or lose the last byte of their payload.
static const char *unsynced = "", *spoiled = "";

int real_fsync(int descriptor) __asm__("__real_fsync");
int faulty_fsync(int descriptor) __asm__("__wrap_fsync");

int faulty_fsync(int descriptor) {
  char link[64];
  Path path = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path.text, sizeof path.text - 1) < 0) return -1;
  if (fnmatch(spoiled, path.text, 0) == 0) {
    Bytes content = file_load(&path);
    content.data[content.bytes - 9] ^= 1;
    file_save(&path, content.data, content.bytes);
  }
  if (fnmatch(unsynced, path.text, 0) != 0) return real_fsync(descriptor);
  errno = EIO;
  return -1;
}

static ckpt_options named_options(void) {
  ckpt_options options = ckpt_default_options();
  options.snapshots = 3;
  options.stride = STRIDE;
  options.name = "durable";
  return options;
}

static int count_matches(const Team *team, const char *pattern) {
  Path files[FOLDER_LIMIT];
  return folder_list(&team->ranks[0].directory, pattern, files);
}

static void remove_match(const Team *team, const char *pattern) {
  Path files[FOLDER_LIMIT];
  assert_int_equal(folder_list(&team->ranks[0].directory, pattern, files), 1);
  unlink(files[0].text);
}

static int fail_on_rank_2(Model *model, Call call, int64_t step) {
  const Moment *moment = model->hook_data;
  return model->options.rank == 2 && call == moment->call && step == moment->step;
}

static void an_adjoint_state_stays_until_the_next_is_synced_on_every_rank(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  const Model *model = &team->ranks[0];
  team_set_hook(team, fail_on_rank_2, &(Moment){CALL_REVERSE, 7});
  unsynced = "*adjoint0000000[01][28]-rank2.tmp";
  team_run(team, model_resume);
  unsynced = "";
  team_assert_failed(team, CKPT_ERROR_CALLBACK, "adjoint of step 7");
  assert_contains(model->warning, "cannot sync");
  team_set_hook(team, NULL, NULL);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(model->reversals, 16);
  assert_null(strstr(model->warning, "recomputing"));
  team_finish(team);
}

static void a_snapshot_stays_until_the_one_that_replaces_it_is_synced(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  team_suspend(team, IN_FORWARD);
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].options.disk_limit = 1;
  team_suspend_after(team, 1);
  unsynced = "*-rank2.tmp";
  team_run(team, model_resume);
  unsynced = "";
  team_assert_failed(team, CKPT_ERROR_IO, "is not saved");
  team_suspend_after(team, NEVER);
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].first_steps, STEPS - IN_FORWARD);
  team_finish(team);
}

static void no_rank_saves_a_state_that_another_could_not_flush(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  team_set_hook(team, fail_on_rank_2, &(Moment){CALL_FLUSH, 2 * STRIDE});
  team_run(team, model_resume);
  team_assert_failed(team, CKPT_ERROR_CALLBACK, "the flush at state 8");
  assert_int_equal(count_matches(team, "*state000000004*"), 3);
  assert_int_equal(count_matches(team, "*state000000008*"), 0);
  team_finish(team);
}

static void a_move_gives_no_damaged_file_a_good_checksum(void **state) {
  ckpt_options options = named_options();
  options.archive = "the model's";
  Team *team = team_create(3, *state, STEPS, options);
  spoiled = "*/checkpoints/*state000000008-rank2.tmp";
  team_run(team, model_forward);
  assert_contains(team->ranks[0].warning, "its checksum does not match");
  team_run(team, model_reverse);
  team_assert_result(team);
  assert_contains(team->ranks[0].warning, "recomputing");
  team_finish(team);
  spoiled = "";
}

// Otherwise they could later make up a set with files of another first sweep.
static void what_a_resume_rejects_goes_from_every_rank(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  team_suspend(team, IN_FORWARD);
  remove_match(team, "*state000000014-rank2*");
  team_suspend(team, 1);
  assert_int_equal(count_matches(team, "*state000000013*"), 3);
  assert_int_equal(count_matches(team, "*state000000014*"), 0);
  team_finish(team);
}

static void an_adjoint_state_is_of_no_use_to_a_sweep_that_ends_elsewhere(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].hides_steps = true;
  team_suspend(team, IN_REVERSE);
  remove_match(team, "*final*-rank2*");
  for (int rank = 0; rank < 3; rank++) team->ranks[rank].steps = STEPS - 1;
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].reversals, STEPS - 1);
  team_finish(team);
}

static void a_file_remembers_that_the_arithmetic_has_changed(void **state) {
  enum { JOB_WORD = 15 * 8 };
  Team *team = team_create(1, *state, STEPS, named_options());
  const char *const arithmetics[] = {"first", "second", "first"};
  for (int job = 0; job < 3; job++) {
    team->ranks[0].options.arithmetic = arithmetics[job];
    team_suspend(team, STRIDE);
    Path file;
    assert_true(folder_find(&team->ranks[0].directory, (job + 1) * STRIDE, 0, &file));
    assert_int_equal(memcmp(file_load(&file).data + JOB_WORD, &(int64_t){0}, 8) != 0, job > 0);
  }
  team_finish(team);
}

static void the_file_of_another_rank_is_not_trusted(void **state) {
  Team *team = team_create(3, *state, STEPS, named_options());
  team->ranks[2].width = team->ranks[0].width;
  team_run(team, model_forward);
  Path file;
  assert_true(folder_find(&team->ranks[0].directory, STRIDE, 0, &file));
  const Bytes content = file_load(&file);
  assert_true(folder_find(&team->ranks[0].directory, STRIDE, 2, &file));
  file_save(&file, content.data, content.bytes);
  team_run(team, model_reverse);
  team_assert_result(team);
  assert_contains(team->ranks[0].warning, "another rank");
  team_finish(team);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(an_adjoint_state_stays_until_the_next_is_synced_on_every_rank),
      FOLDER_TEST(a_snapshot_stays_until_the_one_that_replaces_it_is_synced),
      FOLDER_TEST(no_rank_saves_a_state_that_another_could_not_flush),
      FOLDER_TEST(a_move_gives_no_damaged_file_a_good_checksum),
      FOLDER_TEST(what_a_resume_rejects_goes_from_every_rank),
      FOLDER_TEST(an_adjoint_state_is_of_no_use_to_a_sweep_that_ends_elsewhere),
      FOLDER_TEST(a_file_remembers_that_the_arithmetic_has_changed),
      FOLDER_TEST(the_file_of_another_rank_is_not_trusted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
