#include "base/parallel.h"
#include "support/support.h"

static void shares_cover_the_items_and_differ_by_at_most_one(void **state) {
  (void)state;
  const int64_t counts[] = {0, 1, 5, 12, INT64_MAX};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    for (int parts = 1; parts <= 7; parts++) {
      const int64_t count = counts[i];
      assert_int_equal(parallel_share_start(count, parts, 0), 0);
      assert_int_equal(parallel_share_start(count, parts, parts), count);
      for (int part = 0; part < parts; part++) {
        const int64_t share =
            parallel_share_start(count, parts, part + 1) - parallel_share_start(count, parts, part);
        assert_in_range(share - count / parts, 0, 1);
      }
    }
}

static void reductions_reach_every_rank(void **state) {
  (void)state;
  const double size = parallel_size(MPI_COMM_WORLD), value = parallel_rank(MPI_COMM_WORLD) + 1;
  assert_near(parallel_sum(MPI_COMM_WORLD, value), size * (size + 1) / 2, 0);
  assert_near(parallel_max(MPI_COMM_WORLD, value), size, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shares_cover_the_items_and_differ_by_at_most_one),
      cmocka_unit_test(reductions_reach_every_rank)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
