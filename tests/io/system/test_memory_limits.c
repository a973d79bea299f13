#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

#include "io/system/files.h"
#include "io/system/memory_limits.h"
#include "support/sandbox.h"

static void put(Pool *pool, const char *folder, const char *name, const char *text) {
  Error error;
  assert_succeeds(files_make_folder(folder, &error), &error);
  FILE *stream = fopen(pool_format(pool, "%s/%s", folder, name), "w");
  assert_non_null(stream);
  fputs(text, stream);
  fclose(stream);
}

static void tasks_share_the_limit_of_their_job(void **state) {
  int first = 0, second = 0;
  assert_true(isinf(memory_limit_of_group(".", &first)));
  put(*state, "sys/fs/cgroup/job", "memory.max", "4096\n");
  put(*state, "sys/fs/cgroup/job/task 1", "memory.max", "max\n");
  put(*state, "sys/fs/cgroup/job/task 2", "memory.max", "8192\n");
  put(*state, "proc/self", "cgroup", "0::/job/task 1\n");
  assert_near(memory_limit_of_group(".", &first), 4096, 0);
  put(*state, "proc/self", "cgroup", "0::/job/task 2\n");
  assert_near(memory_limit_of_group(".", &second), 4096, 0);
  assert_int_equal(first, second);
  put(*state, "sys/fs/cgroup/job/task 2", "memory.max", "1024\n");
  assert_near(memory_limit_of_group(".", &second), 1024, 0);
  assert_int_not_equal(first, second);
}

// A container sees its own group at the top, under another name.
static void version_1_is_read_inside_a_container(void **state) {
  int group = 0;
  put(*state, "proc/self", "cgroup", "5:cpu:/other\n4:memory:/docker/a1\n0::/\n");
  put(*state, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "2048\n");
  put(*state, "sys/fs/cgroup/memory/other", "memory.limit_in_bytes", "1\n");
  assert_near(memory_limit_of_group(".", &group), 2048, 0);
}

static void ulimit_leaves_less_than_it_says(void **state) {
  (void)state;
  struct rlimit before;
  assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
  const rlim_t limit = before.rlim_max == RLIM_INFINITY ? (rlim_t)1 << 47 : before.rlim_max;
  assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){limit, before.rlim_max}), 0);
  const double room = memory_limit_of_process();
  setrlimit(RLIMIT_AS, &before);
  assert_true(room > 0 && room < (double)limit);
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(tasks_share_the_limit_of_their_job),
                                     sandbox_test(version_1_is_read_inside_a_container),
                                     cmocka_unit_test(ulimit_leaves_less_than_it_says)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
