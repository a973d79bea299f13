// Files that the ranks of one machine share.
#include <stdio.h>

#include "support/team.h"

enum { RANKS = 5, STEPS = 20, STRIDE = 4, PAGE = 4096 };

static void share(Team *team, int ranks_per_file, const char *machines) {
  for (int rank = 0; rank < RANKS; rank++) {
    team->ranks[rank].options.ranks_per_file = ranks_per_file;
    team->ranks[rank].options.machine = machines ? machines[rank] : 0;
  }
}

static Team *create(const Path *folder, bool archives) {
  ckpt_options options = ckpt_default_options();
  options.snapshots = 2;
  options.stride = STRIDE;
  options.archive = archives ? "the model's" : NULL;
  options.name = "shared";
  return team_create(RANKS, folder, STEPS, options);
}

// The ranks in the names of one state's files, in order.
static void assert_files(const Path *folder, const char *expected) {
  Path files[FOLDER_LIMIT];
  char found[256] = "";
  for (int i = 0, count = folder_list(folder, "*-state000000004-*", files); i < count; i++) {
    const char *ranks = strstr(files[i].text, "-rank") + strlen("-rank");
    snprintf(found + strlen(found), 32, "%.*s ", (int)strcspn(ranks, "."), ranks);
  }
  assert_string_equal(found, expected);
}

static void only_ranks_of_one_machine_share_a_file(void **state) {
  const struct {
    int ranks_per_file;
    const char *machines, *files;
  } layouts[] = {{1, NULL, "0 1 2 3 4 "},
                 {2, NULL, "4 s0to1by1 s2to3by1 "},
                 {64, NULL, "s0to4by1 "},
                 {64, "aaabb", "s0to2by1 s3to4by1 "},
                 {64, "ababa", "s0to4by2 s1to3by2 "},
                 {64, "aabac", "2 3 4 s0to1by1 "}};
  for (size_t i = 0; i < 2 * sizeof layouts / sizeof *layouts; i++) {
    Team *team = create(*state, i % 2);
    const Model *model = &team->ranks[0];
    share(team, layouts[i / 2].ranks_per_file, layouts[i / 2].machines);
    team_run(team, model_forward);
    assert_files(i % 2 ? &model->archive : &model->directory, layouts[i / 2].files);
    if (i % 2) assert_files(&model->directory, "");
    team_run(team, model_reverse);
    team_assert_result(team);
    assert_int_equal(model->warnings, 0);
    team_finish(team);
  }
}

static void a_resume_may_divide_the_ranks_otherwise(void **state) {
  const char *const machines[] = {"aaaaa", "ababa", "abcde", "aaabb"};
  for (int i = 0; i < 4; i++) {
    Team *team = create(*state, i & 1);
    const Model *model = &team->ranks[0];
    int64_t first_steps = 0, reversals = 0;
    for (int job = 0; job == 0 || model->status == CKPT_SUSPENDED; job++) {
      share(team, 64, machines[(i + job) % 4]);
      for (int rank = 0; rank < RANKS; rank++)
        team->ranks[rank].options.compression = (ckpt_compression)((i / 2 + job) % 2);
      team_suspend_after(team, 9);
      team_run(team, model_resume);
      assert_int_equal(model->warnings, 0);
      first_steps += model->first_steps;
      reversals += model->reversals;
    }
    team_assert_result(team);
    assert_int_equal(first_steps, STEPS);
    assert_int_equal(reversals, STEPS);
    team_end_job(team);
    Path files[FOLDER_LIMIT];
    assert_int_equal(
        folder_list(i & 1 ? &model->archive : &model->directory, "*-state000000004-*", files), 0);
    team_finish(team);
  }
}

// The index has an offset and a size for each rank, and each record starts a page.
static void damage_to_the_index_or_a_record_costs_time_only(void **state) {
  const int64_t offsets[] = {1, 2 * 16 + 1, 4 * 16 + 7, PAGE, 3 * PAGE + 20, 5 * PAGE + 200};
  for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
    Team *team = create(*state, false);
    const Model *model = &team->ranks[0];
    share(team, RANKS, NULL);
    team_run(team, model_forward);
    Path files[FOLDER_LIMIT];
    assert_int_equal(folder_list(&model->directory, "*-state000000004-*", files), 1);
    file_flip(&files[0], offsets[i]);
    team_run(team, model_reverse);
    team_assert_result(team);
    assert_int_equal(model->warnings, 1);
    assert_contains(model->warning, files[0].text);
    team_finish(team);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(only_ranks_of_one_machine_share_a_file),
      FOLDER_TEST(a_resume_may_divide_the_ranks_otherwise),
      FOLDER_TEST(damage_to_the_index_or_a_record_costs_time_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
