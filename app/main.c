#include <signal.h>
#include <stdlib.h>

#include "app/job.h"
#include "app/resume/solver_rule.h"
#include "app/resume/suspension.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "lib/case/case_simulation.h"

static bool (*const COMMANDS[])(const Job *job, Error *error) = {
    [COMMAND_RUN] = command_run,           [COMMAND_CHECK] = command_check,
    [COMMAND_OPTIMIZE] = command_optimize, [COMMAND_GROWTH] = command_growth,
    [COMMAND_EIGEN] = command_eigen,       [COMMAND_STEADY] = command_steady,
    [COMMAND_ORBIT] = command_orbit,       [COMMAND_RESOLVENT] = command_resolvent,
    [COMMAND_PLAN] = command_plan,         [COMMAND_BENCH] = command_bench};

// Runs the command on the ranks that the mesh can feed, while the others sleep.
static bool dispatch(Job *job, Error *error) {
  const int active = simulation_usable_ranks(job->settings, job->launched_ranks);
  const int rank = parallel_rank(MPI_COMM_WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, rank < active ? 0 : MPI_UNDEFINED, rank, &job->comm);
  bool succeeded = true;
  if (job->comm != MPI_COMM_NULL) {
    succeeded = COMMANDS[job->options->command](job, error);
    MPI_Comm_free(&job->comm);
  }
  if (active < job->launched_ranks) parallel_wait_idly(MPI_COMM_WORLD);
  return error_agree(MPI_COMM_WORLD, succeeded, error);
}

// Without a process management interface (PMI) that MPI knows, each of srun's tasks takes itself
// for the whole program. Other counts may differ: mpirun starts one task for each node.
static bool check_launch(Error *error) {
  const char *text = getenv("SLURM_STEP_NUM_TASKS");
  const long tasks = text ? strtol(text, NULL, 10) : 1;
  if (tasks <= 1 || parallel_size(MPI_COMM_WORLD) > 1) return true;
  return error_set(error, ERROR_INPUT,
                   "nekadj: srun started %ld tasks, but MPI has not joined them, so each would run "
                   "alone; give srun --mpi=pmix or another of `srun --mpi=list`, or use mpirun. If "
                   "they are meant to run alone, unset SLURM_STEP_NUM_TASKS",
                   tasks);
}

static bool execute(const Options *options, double start_seconds, Log *log, Error *error) {
  if (options->command == COMMAND_HELP || options->command == COMMAND_VERSION) {
    log_line(log, "%s", options->command == COMMAND_HELP ? USAGE : "nekadj " NEKADJ_VERSION);
    return true;
  }
  if (!check_launch(error)) return false;
  log->quiet = options->quiet || options->json;
  Job job = {.launched_ranks = parallel_size(MPI_COMM_WORLD),
             .start_seconds = start_seconds,
             .log = log,
             .options = options};
  if (!options->case_path) {
    job.comm = MPI_COMM_WORLD;
    return COMMANDS[options->command](&job, error);
  }
  const bool changes = options->command == COMMAND_CHECK || options->command == COMMAND_OPTIMIZE;
  const FlowChoice flow = options->command == COMMAND_STEADY      ? FLOW_STEADY
                          : options->command == COMMAND_RESOLVENT ? FLOW_FROZEN
                          : changes                               ? FLOW_AS_OPTIMIZED
                                                                  : FLOW_UNSTEADY;
  Settings *settings = NULL;
  if (!settings_read(MPI_COMM_WORLD, options->case_path, options->override_count,
                     options->overrides, flow, log, &settings, error))
    return false;
  const bool suited = !changes || settings_expect_changes(settings, error);
  solver_rule_settle(MPI_COMM_WORLD, options, settings);
  job.settings = settings;
  const bool measured = options->profile || options->trace;
  const bool ready =
      suited && (!measured || profiler_create(start_seconds, options->trace, &job.profiler, error));
  const bool succeeded = error_agree(MPI_COMM_WORLD, ready, error) && dispatch(&job, error);
  profiler_destroy(&job.profiler);
  settings_destroy(&settings);
  return succeeded;
}

int main(int argc, char **argv) {
  const double start_seconds = clock_seconds();
  suspension_listen();
  // We use no shared file pointers, and Open MPI's code for them overflows on a long path and hangs
  // when one rank cannot write.
  setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", 0);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  // A closed pipe or a file size limit fails a write, which is reported; it need not kill the run.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  Log log = {.speaks = parallel_rank(MPI_COMM_WORLD) == 0};
  Pool pool = {0};
  Options options;
  Error error = {0};
  const bool succeeded =
      error_agree(MPI_COMM_WORLD, options_parse(argc, argv, &pool, &options, &error), &error) &&
      execute(&options, start_seconds, &log, &error);
  if (!succeeded) log_error(&log, &error);
  pool_free(&pool);
  MPI_Finalize();
  return succeeded ? 0 : (int)error.kind;
}
