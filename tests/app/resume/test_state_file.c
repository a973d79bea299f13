#include <errno.h>
#include <string.h>

#include "app/resume/state_file.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "support/sandbox.h"

enum { RANKS = 3, HEADER_WORDS = 6, FILE_WORDS = RANKS * HEADER_WORDS + 100 + 200 };

static int64_t bytes_through_mpi;

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype datatype, MPI_Status *status) {
  bytes_through_mpi += count;
  return PMPI_File_write_at(fh, offset, buf, count, datatype, status);
}

// Rank r writes 100 r words, which count up from `first`.
static bool write_state(uint64_t first, Error *error) {
  uint64_t words[100 * RANKS];
  for (int i = 0; i < 100 * RANKS; i++) words[i] = first + i;
  StatePart all = {.data = words, .bytes = sizeof(uint64_t[100]) * parallel_rank(MPI_COMM_WORLD)};
  return state_file_write(MPI_COMM_WORLD, "state", &(StateParts){.first = &all}, error);
}

static void expect_state(Pool *pool, uint64_t first) {
  uint64_t expected[FILE_WORDS], *next = expected;
  for (uint64_t rank = 0; rank < RANKS; rank++) {
    uint64_t *header = next;
    memcpy(header, (uint64_t[]){0, 1, rank, RANKS, 100 * rank, 0}, sizeof(uint64_t[HEADER_WORDS]));
    memcpy(header, "NEKADJOP", sizeof *header);
    next += HEADER_WORDS;
    for (uint64_t i = 0; i < 100 * rank; i++) {
      *next++ = first + i;
      header[HEADER_WORDS - 1] = hash_mix(header[HEADER_WORDS - 1], first + i);
    }
  }
  assert_memory_equal(sandbox_read(pool, "state"), expected, sizeof expected);
}

static void the_ranks_blocks_go_through_mpi_io_in_order(void **state) {
  Error error;
  bytes_through_mpi = 0;
  assert_succeeds(write_state(7, &error), &error);
  expect_state(*state, 7);
  assert_near(parallel_sum(MPI_COMM_WORLD, (double)bytes_through_mpi), 8 * FILE_WORDS, 0);
}

static void a_full_disk_on_one_rank_leaves_the_old_state(void **state) {
  Error error;
  assert_succeeds(write_state(7, &error), &error);
  if (parallel_rank(MPI_COMM_WORLD) == RANKS - 1) sandbox_limit_files(2000);
  sandbox_expect_failure(write_state(8, &error), &error, "write state", EFBIG);
  expect_state(*state, 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(the_ranks_blocks_go_through_mpi_io_in_order),
                                     sandbox_test(a_full_disk_on_one_rank_leaves_the_old_state)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
