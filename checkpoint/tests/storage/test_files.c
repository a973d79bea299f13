// The files: their layout, what damage to them costs, and what is left afterwards.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/model.h"

enum { STEPS = 20, STRIDE = 4, SNAPSHOTS = 2 };

// The model's record: header, a table of four regions, two empty notes, checksum; five values;
// checksum.
enum {
  HEADER_BYTES = 19 * 8,
  TABLE_BYTES = 4 * 8 + 6 + 6 + 8 + 10,
  PREAMBLE_BYTES = HEADER_BYTES + TABLE_BYTES + 2 + 8,
  FILE_BYTES = PREAMBLE_BYTES + 5 * 8 + 8,
};

static void prepare(Model *model, const Path *folder) {
  model_init(model, folder, STEPS);
  model->options.stride = STRIDE;
  model->options.snapshots = SNAPSHOTS;
}

// Runs the first sweep, and returns the file of one state.
static Path forward_to_file(Model *model, int64_t state) {
  model_forward(model);
  Path file;
  assert_true(folder_find(&model->directory, state, 0, &file));
  return file;
}

// The second stride's snapshot is lost, so the first two strides are reversed as one.
static void assert_recovers(Model *model, const Path *file, const char *reason) {
  model_reverse(model);
  model_assert_right(model);
  assert_int_equal(model->warnings, 1);
  assert_non_null(strstr(model->warning, file->text));
  assert_non_null(strstr(model->warning, reason));
  assert_int_equal(model->replays, least_advances(2 * STRIDE, SNAPSHOTS) +
                                       2 * least_advances(STRIDE, SNAPSHOTS) +
                                       least_replays(STRIDE, SNAPSHOTS));
}

static void a_file_has_the_documented_layout(void **state) {
  Model model;
  prepare(&model, *state);
  const Path file = forward_to_file(&model, 8);
  const Bytes content = file_load(&file);
  const unsigned char *bytes = content.data;
  assert_int_equal(content.bytes, FILE_BYTES);
  assert_memory_equal(bytes, "NEKADJCK", 8);
  // ANY stands for the run's identity and for hashes.
  enum { ANY = 255 };
  const unsigned char words[19] = {
      ANY, 2, PREAMBLE_BYTES, 1, 8, ANY, 0, 1, TABLE_BYTES, 40, 0, STEPS, 8, 4, 0, 0, 7, ANY, 0};
  for (int i = 0; i < 19; i++) {
    const unsigned char word[8] = {words[i]};
    if (words[i] != ANY) assert_memory_equal(bytes + 8 * i, word, 8);
  }
  const char table[] = "\30\0\0\0\0\0\0\0field\0"
                       "\10\0\0\0\0\0\0\0older\0"
                       "\0\0\0\0\0\0\0\0padding\0"
                       "\10\0\0\0\0\0\0\0objective";
  assert_memory_equal(bytes + HEADER_BYTES, table, TABLE_BYTES);
  assert_memory_equal(bytes + PREAMBLE_BYTES + 3 * 8, &model.trajectory[7].field, 8);
  ckpt_destroy(&model.handle);
}

static void any_flipped_byte_or_wrong_length_costs_time_only(void **state) {
  Model model;
  prepare(&model, *state);
  for (size_t trial = 0; trial <= 2 * FILE_BYTES; trial++) {
    const Path file = forward_to_file(&model, STRIDE);
    Bytes content = file_load(&file);
    unsigned char *bytes = content.data;
    size_t length = FILE_BYTES;
    if (trial < FILE_BYTES)
      bytes[trial] ^= 0x10;
    else
      length = trial < 2 * FILE_BYTES ? trial - FILE_BYTES : FILE_BYTES + 1;
    file_save(&file, bytes, length);
    assert_recovers(&model, &file, "is damaged");
  }
  ckpt_destroy(&model.handle);
}

static void a_missing_or_swapped_file_costs_time_only(void **state) {
  Model model;
  prepare(&model, *state);
  Path file = forward_to_file(&model, STRIDE), other;
  Bytes content = file_load(&file);
  unlink(file.text);
  assert_recovers(&model, &file, "cannot open");

  model.seed++;
  file = forward_to_file(&model, STRIDE);
  file_save(&file, content.data, FILE_BYTES);
  assert_recovers(&model, &file, "another run");

  file = forward_to_file(&model, STRIDE);
  assert_true(folder_find(&model.directory, 0, 0, &other));
  content = file_load(&other);
  file_save(&file, content.data, FILE_BYTES);
  assert_recovers(&model, &file, "another step");
  ckpt_destroy(&model.handle);
}

static void losing_state_0_fails_and_names_the_file(void **state) {
  Model model;
  prepare(&model, *state);
  const Path file = forward_to_file(&model, 0);
  file_save(&file, "", 0);
  model_reverse(&model);
  assert_int_equal(model.status, CKPT_ERROR_IO);
  assert_non_null(strstr(ckpt_message(model.handle), file.text));
  assert_int_equal(model.mistakes, 0);
  ckpt_destroy(&model.handle);
}

static void limit_file_size(rlim_t bytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
  setrlimit(RLIMIT_FSIZE, &limit);
}

// Only `finished` runs between a step and the wait for the latest write, so it can hold the limit
// back until the write of state 0 is done.
static bool fill_the_disk(void *context, int64_t state) {
  Model *model = context;
  for (Path file; state == STRIDE && !folder_find(&model->directory, 0, 0, &file);) continue;
  if (state == STRIDE) limit_file_size(FILE_BYTES / 2);
  return state == STEPS;
}

static void a_full_disk_costs_time_only(void **state) {
  Model model;
  prepare(&model, *state);
  model.hides_steps = true;
  model.callbacks.finished = fill_the_disk;
  model_gradient(&model);
  limit_file_size(RLIM_INFINITY);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  assert_int_equal(ckpt_get_report(model.handle).strides[0], STEPS - STRIDE);
  assert_int_equal(model.warnings, 1);
  assert_non_null(strstr(model.warning, "cannot write"));
  ckpt_destroy(&model.handle);
}

static void a_disk_that_is_full_from_the_start_costs_time_only(void **state) {
  Model model;
  prepare(&model, *state);
  limit_file_size(FILE_BYTES / 2);
  model_gradient(&model);
  limit_file_size(RLIM_INFINITY);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  assert_int_equal(ckpt_get_report(model.handle).stride_count, 1);
  assert_int_equal(model.warnings, 1);
  ckpt_destroy(&model.handle);
}

static void a_suspension_that_cannot_be_written_is_an_error(void **state) {
  for (int64_t steps_done = 6; steps_done <= STEPS + 6; steps_done += STEPS) {
    Model model;
    prepare(&model, *state);
    model.options.name = "full";
    model.suspends_after = steps_done;
    limit_file_size(FILE_BYTES / 2);
    model_resume(&model);
    limit_file_size(RLIM_INFINITY);
    assert_int_equal(model.status, CKPT_ERROR_IO);
    assert_contains(ckpt_message(model.handle), "is not saved");
    model.suspends_after = NEVER;
    model_resume(&model);
    model_assert_right(&model);
    model_discard(&model);
    assert_int_equal(rmdir(model.directory.text), 0); // an earlier handle made it
    ckpt_destroy(&model.handle);
  }
}

static void only_what_we_made_is_removed(void **state) {
  const Path kept = folder_join(*state, "kept"), theirs = folder_join(&kept, "state0.ckpt");
  assert_int_equal(mkdir(kept.text, 0777), 0);
  const char *const directories[] = {"kept", "kept/", "kept/new//deeper/", "new/../kept"};
  for (int trial = 0; trial < 8; trial++) {
    if (trial == 4) file_save(&theirs, "theirs", 6);
    Model model;
    prepare(&model, *state);
    model.directory = folder_join(*state, directories[trial % 4]);
    forward_to_file(&model, 0);
    ckpt_destroy(&model.handle);
    assert_int_equal(folder_count(((Path *)*state)->text), 1);
    assert_int_equal(folder_count(kept.text), trial >= 4);
  }
  unlink(theirs.text);
  rmdir(kept.text);
}

static void two_runs_can_share_a_directory(void **state) {
  Model models[2];
  for (int i = 0; i < 2; i++) {
    prepare(&models[i], *state);
    models[i].seed += (uint64_t)i;
    model_forward(&models[i]);
  }
  for (int i = 1; i >= 0; i--) {
    model_reverse(&models[i]);
    model_assert_right(&models[i]);
    assert_int_equal(models[i].warnings, 0);
    ckpt_destroy(&models[i].handle);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_file_has_the_documented_layout),
      FOLDER_TEST(any_flipped_byte_or_wrong_length_costs_time_only),
      FOLDER_TEST(a_missing_or_swapped_file_costs_time_only),
      FOLDER_TEST(losing_state_0_fails_and_names_the_file),
      FOLDER_TEST(a_full_disk_costs_time_only),
      FOLDER_TEST(a_disk_that_is_full_from_the_start_costs_time_only),
      FOLDER_TEST(a_suspension_that_cannot_be_written_is_an_error),
      FOLDER_TEST(only_what_we_made_is_removed),
      FOLDER_TEST(two_runs_can_share_a_directory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
