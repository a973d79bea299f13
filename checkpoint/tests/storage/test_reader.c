// Files from an earlier release, and seeded mutations of them.
#include "support/stored.h"

static void a_stored_run_still_finishes(void **state) {
  StoredRun run;
  stored_run_load(&run);
  Model model;
  stored_run_resume(&run, NEVER, NULL, *state, &model);
  assert_int_equal(model.status, CKPT_OK);
  assert_int_equal(model.first_steps + model.warnings + model.mistakes, 0);
  assert_int_equal(model.reversals, 10);
  assert_int_equal(model.objective, model.right_objective);
  assert_int_equal(model.adjoint, model.right_adjoint);
}

static void mutate(Bytes *file, uint64_t *seed) {
  static const int64_t extremes[] = {0, 1, -1, 2, 7, 255, 1 << 19, 1 << 26, INT64_MAX, INT64_MIN};
  const size_t at = (size_t)draw(seed, 0, (int64_t)file->bytes - 1);
  switch (draw(seed, 0, 5)) {
  case 0:
    file->bytes = (size_t)draw(seed, 1, (int64_t)file->bytes + 16);
    break;
  case 1:
    memmove(file->data + at, file->data + at + 1, file->bytes - at);
    break;
  case 2:
  case 3:
    memcpy(file->data + at / 8 * 8, &extremes[draw(seed, 0, 9)], 8);
    break;
  default:
    file->data[at] ^= (unsigned char)(1 << draw(seed, 0, 7));
  }
}

static void no_mutation_gives_a_wrong_result(void **state) {
  StoredRun run;
  stored_run_load(&run);
  uint64_t seed = 1;
  for (int trial = 0; trial < 800; trial++) {
    const int victim = trial % STORED_FILES;
    Bytes file = run.files[victim];
    for (int64_t count = draw(&seed, 1, 3); count > 0; count--) mutate(&file, &seed);
    if (!stored_run_survives(&run, victim, &file, *state)) fail_msg("trial %d", trial);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_stored_run_still_finishes),
      FOLDER_TEST(no_mutation_gives_a_wrong_result),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
