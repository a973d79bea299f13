#include "support/sandbox.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"

typedef struct {
  Pool pool; // first, so that it is the test's state
  char folder[32];
  int has_mpi;
  struct rlimit limit;
} Sandbox;

static bool leads(const Sandbox *sandbox) {
  return !sandbox->has_mpi || parallel_rank(MPI_COMM_WORLD) == 0;
}

int sandbox_enter(void **state) {
  Sandbox *sandbox = test_malloc(sizeof *sandbox);
  *sandbox = (Sandbox){.folder = "sandbox XXXXXX"};
  *state = sandbox;
  MPI_Initialized(&sandbox->has_mpi);
  if (leads(sandbox)) assert_non_null(mkdtemp(sandbox->folder));
  if (sandbox->has_mpi)
    MPI_Bcast(sandbox->folder, sizeof sandbox->folder, MPI_CHAR, 0, MPI_COMM_WORLD);
  return getrlimit(RLIMIT_FSIZE, &sandbox->limit) || chdir(sandbox->folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

int sandbox_leave(void **state) {
  Sandbox *sandbox = *state;
  const int stuck = setrlimit(RLIMIT_FSIZE, &sandbox->limit) || chdir("..");
  if (sandbox->has_mpi) MPI_Barrier(MPI_COMM_WORLD);
  const int failed =
      stuck || (leads(sandbox) && nftw(sandbox->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
  pool_free(&sandbox->pool);
  test_free(sandbox);
  return failed;
}

void sandbox_limit_files(size_t bytes) {
  signal(SIGXFSZ, SIG_IGN);
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
  limit.rlim_cur = bytes;
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

const char *sandbox_read(Pool *pool, const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  const size_t size = (size_t)status.st_size;
  char *text = pool_take(pool, size + 1, 1);
  FILE *stream = fopen(path, "r");
  assert_int_equal(fread(text, 1, size, stream), size);
  fclose(stream);
  return text;
}

void sandbox_expect_failure(bool succeeded, const Error *error, const char *action, int cause) {
  Error expected;
  error_set(&expected, ERROR_RUN, "cannot %s: %s", action, strerror(cause));
  assert_false(succeeded);
  assert_string_equal(error->message, expected.message);
  assert_int_equal(error->kind, expected.kind);
}
