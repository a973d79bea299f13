// What the multigrid asks of hypre.
#include <HYPRE_utilities.h>

#include "sem/solvers/iterative/multigrid.h"
#include "support/support.h"

// Our arrays are in the host's memory, whatever a hypre that is built for GPUs would assume.
static void hypre_is_told_to_stay_on_the_host(void **state) {
  (void)state;
  HYPRE_Init();
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
  Multigrid *multigrid = NULL;
  Error error = {0};
  const Rows rows = multigrid_share_rows(MPI_COMM_WORLD, 2);
  assert_succeeds(multigrid_create(MPI_COMM_WORLD, rows, 1, &multigrid, &error), &error);

  HYPRE_MemoryLocation location = HYPRE_MEMORY_UNDEFINED;
  HYPRE_ExecutionPolicy policy = HYPRE_EXEC_UNDEFINED;
  HYPRE_GetMemoryLocation(&location);
  HYPRE_GetExecutionPolicy(&policy);
  assert_int_equal(location, HYPRE_MEMORY_HOST);
  assert_int_equal(policy, HYPRE_EXEC_HOST);
  multigrid_destroy(&multigrid);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(hypre_is_told_to_stay_on_the_host)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
