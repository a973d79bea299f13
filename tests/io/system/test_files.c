#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "io/system/files.h"
#include "support/sandbox.h"

// Leaves failures for files_write to find.
static bool print_text(const void *text, FILE *stream) {
  fputs(text, stream);
  return true;
}

static bool print_and_give_up(const void *text, FILE *stream) {
  return !print_text(text, stream);
}

static void folders_are_made_with_their_parents(void **state) {
  Error error;
  assert_succeeds(files_make_folder("a/b c//d/", &error), &error);
  assert_succeeds(files_make_folder("a/b c", &error), &error);
  assert_succeeds(files_write("a/b c/d/file", print_text, "text", &error), &error);
  assert_string_equal(sandbox_read(*state, "a/b c/d/file"), "text");
  sandbox_expect_failure(files_make_folder("a/b c/d/file/e", &error), &error,
                         "make the folder a/b c/d/file", ENOTDIR);
}

static void old_file_stays_until_the_new_one_is_whole(void **state) {
  Error error;
  assert_succeeds(files_write("file", print_text, "old", &error), &error);
  sandbox_expect_failure(files_write("file", print_and_give_up, "new", &error), &error,
                         "write file", EIO);
  sandbox_limit_files(1 << 20);
  const char *long_text = pool_format(*state, "%*s", 2 << 20, "");
  sandbox_expect_failure(files_write("file", print_text, long_text, &error), &error, "write file",
                         EFBIG);
  assert_string_equal(sandbox_read(*state, "file"), "old");
  assert_int_equal(access("file" FILES_TEMPORARY_SUFFIX, F_OK), -1);
  assert_succeeds(files_write("file", print_text, "new", &error), &error);
  assert_string_equal(sandbox_read(*state, "file"), "new");
}

static void only_a_missing_file_is_removed_in_vain(void **state) {
  (void)state;
  Error error;
  assert_succeeds(files_write("file", print_text, "", &error), &error);
  assert_succeeds(files_remove("file", &error), &error);
  assert_int_equal(access("file", F_OK), -1);
  assert_succeeds(files_remove("file", &error), &error);
  assert_false(files_remove(".", &error));
}

static void a_path_that_is_cut_names_no_other_file(void **state) {
  Error error;
  char *folder = pool_format(*state, "%*s", PATH_MAX - 6, "");
  memset(folder, '/', strlen(folder));
  folder[0] = '.';
  assert_succeeds(files_write("case", print_text, "mine", &error), &error);
  assert_false(files_remove(path_join(folder, "case.par").text, &error));
  assert_string_equal(sandbox_read(*state, "case"), "mine");
}

static void paths_tell_their_disk(void **state) {
  (void)state;
  Error error;
  assert_succeeds(files_make_folder("a/b", &error), &error);
  assert_true(files_share_a_disk("a/b/not/yet", "c"));
  assert_false(files_share_a_disk("a", "/proc/not/yet"));
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(folders_are_made_with_their_parents),
                                     sandbox_test(old_file_stays_until_the_new_one_is_whole),
                                     sandbox_test(only_a_missing_file_is_removed_in_vain),
                                     sandbox_test(a_path_that_is_cut_names_no_other_file),
                                     sandbox_test(paths_tell_their_disk)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
