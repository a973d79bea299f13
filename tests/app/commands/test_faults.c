// Fails each of the program's allocations in turn, on one rank. The job must end with one error on
// every rank, or with the right gradient; a hang runs into the test's time limit.
#include <string.h>

#include "app/job.h"
#include "base/parallel.h"
#include "support/failing_calloc.h"
#include "support/support.h"

static bool run_job(const Options *options, Error *error) {
  Log log = {0};
  Settings *settings = NULL;
  if (!settings_read(MPI_COMM_WORLD, options->case_path, options->override_count,
                     options->overrides, FLOW_UNSTEADY, &log, &settings, error))
    return false;
  const Job job = {.comm = MPI_COMM_WORLD,
                   .launched_ranks = parallel_size(MPI_COMM_WORLD),
                   .log = &log,
                   .options = options,
                   .settings = settings};
  const bool succeeded =
      (options->command == COMMAND_CHECK ? command_check : command_run)(&job, error);
  settings_destroy(&settings);
  return succeeded;
}

static void fail_each_allocation(int victim, Options options) {
  options.folder = "faults.out";
  options.fresh = true;
  while (options.overrides[options.override_count]) options.override_count++;
  int failures = 0;
  for (long allowed = 0;; allowed++) {
    Error error = {0};
    failing_calloc_allow(parallel_rank(MPI_COMM_WORLD) == victim ? allowed : -1);
    const bool succeeded = run_job(&options, &error);
    const bool unreached = parallel_max(MPI_COMM_WORLD, failing_calloc_allow(-1) >= 0) > 0;

    Error first = error;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
    assert_int_equal(parallel_sum(MPI_COMM_WORLD, succeeded),
                     succeeded * parallel_size(MPI_COMM_WORLD));
    if (unreached) {
      assert_succeeds(succeeded, &error);
      break;
    }
    if (succeeded) continue;
    failures++;
    assert_string_equal(error.message, first.message);
    if (!strstr(error.message, "memory")) fail_msg("allocation %ld: %s", allowed, error.message);
  }
  assert_true(failures > 100);
}

static void first_rank_runs_out_of_memory(void **state) {
  (void)state;
  const char *overrides[] = {"GENERAL.numSteps=4",     "GENERAL.polynomialOrder=3",
                             "GENERAL.variableDt=yes", "CHECKPOINT.stride=1",
                             "CHECKPOINT.snapshots=2", NULL};
  fail_each_allocation(0, (Options){COMMAND_CHECK, CASES "/mixed2d.par", .overrides = overrides});
}

static void last_rank_runs_out_of_memory(void **state) {
  (void)state;
  const char *overrides[] = {"GENERAL.numSteps=1",
                             "GENERAL.polynomialOrder=3",
                             "MESH.elements=3,1",
                             "MESH.map=x + 0.1*y*y, y",
                             "OBJECTIVE.type=force",
                             "OBJECTIVE.boundary=ymin",
                             "ADJOINT.controls=boundary,Re",
                             NULL};
  fail_each_allocation(parallel_size(MPI_COMM_WORLD) - 1,
                       (Options){COMMAND_RUN, CASES "/controls.par", .overrides = overrides});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(first_rank_runs_out_of_memory),
                                     cmocka_unit_test(last_rank_runs_out_of_memory)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
