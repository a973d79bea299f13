#include <string.h>

#include "base/parallel.h"
#include "support/support.h"

static void prefix_goes_in_front_and_keeps_the_kind(void **state) {
  (void)state;
  Error error;
  assert_false(error_set(&error, ERROR_INPUT, "unknown key '%s'", "tt"));
  assert_false(error_prefix(&error, "case.par:%d: ", 12));
  assert_string_equal(error.message, "case.par:12: unknown key 'tt'");
  assert_int_equal(error.kind, ERROR_INPUT);
}

static void long_message_loses_its_end(void **state) {
  (void)state;
  Error error;
  error_set(&error, ERROR_RUN, "cause%*s", (int)sizeof error.message, "");
  error_prefix(&error, "place: ");
  assert_int_equal(strlen(error.message), sizeof error.message - 1);
  assert_memory_equal(error.message, "place: cause ", 13);
}

static void success_everywhere_is_success(void **state) {
  (void)state;
  Error error = {0};
  assert_true(error_agree(MPI_COMM_WORLD, true, &error));
  assert_int_equal(error.kind, ERROR_NONE);
}

static void all_get_the_error_of_the_lowest_rank_that_failed(void **state) {
  (void)state;
  const int rank = parallel_rank(MPI_COMM_WORLD);
  Error error = {0};
  const bool succeeded =
      rank == 0 || error_set(&error, rank == 1 ? ERROR_INPUT : ERROR_RUN, "rank %d", rank);
  assert_false(error_agree(MPI_COMM_WORLD, succeeded, &error));
  assert_string_equal(error.message, "rank 1");
  assert_int_equal(error.kind, ERROR_INPUT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prefix_goes_in_front_and_keeps_the_kind),
      cmocka_unit_test(long_message_loses_its_end), cmocka_unit_test(success_everywhere_is_success),
      cmocka_unit_test(all_get_the_error_of_the_lowest_rank_that_failed)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
