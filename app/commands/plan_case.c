#include "app/commands/plan_case.h"

#include <math.h>
#include <unistd.h>

#include "adjoint/gradient/gradient.h"
#include "app/resume/storage.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/system/memory_limits.h"

// The kinds of step take turns, so that a busy moment of the machine slows them alike. The first
// round, which has the scheme's start-up and touches the memory, does not count.
enum { ROUND_STEPS = 3, FEWEST_ROUNDS = 2, MOST_ROUNDS = 101 };
static const double TIMING_SECONDS = 1;

enum { FIRST_RUN, REPLAY, ADJOINT, KINDS };

typedef struct {
  Simulation simulation;
  Goal goal;
  Gradient *gradient;
  Trajectory forward_only;
  int rounds;
  double seconds[KINDS][MOST_ROUNDS]; // of one step
} Trial;

static bool time_round(Trial *trial, Error *error) {
  Sweep *sweep = &trial->simulation.sweep;
  const double *initial = trial->simulation.initial;
  double first_run = 0, replay = 0;
  for (int i = 0; i < ROUND_STEPS; i++) {
    if (sweep->finished && !sweep_reset(sweep, initial, error)) return false;
    sweep->step_seconds = sweep->flow_seconds = 0;
    if (!sweep_step(sweep, error)) return false;
    first_run += sweep->step_seconds;
    replay += sweep->flow_seconds;
  }
  trial->seconds[FIRST_RUN][trial->rounds] = first_run / ROUND_STEPS;
  trial->seconds[REPLAY][trial->rounds] = replay / ROUND_STEPS;
  if (!trial->gradient) return true;
  if (!gradient_start_adjoint(trial->gradient, error)) return false;
  for (int i = 0; i < ROUND_STEPS; i++)
    if (!gradient_step_back(trial->gradient, error)) return false;
  trial->seconds[ADJOINT][trial->rounds] = trial->gradient->adjoint_seconds / ROUND_STEPS;
  return true;
}

static bool time_steps(Trial *trial, MPI_Comm comm, Error *error) {
  if (!sweep_reset(&trial->simulation.sweep, trial->simulation.initial, error) ||
      !time_round(trial, error))
    return false;
  const double end = clock_seconds() + TIMING_SECONDS;
  for (; trial->rounds < MOST_ROUNDS; trial->rounds++) {
    if (trial->rounds >= FEWEST_ROUNDS && parallel_max(comm, clock_seconds() - end) > 0) break;
    if (!time_round(trial, error)) return false;
  }
  return true;
}

static double median_seconds(Trial *trial, int kind, MPI_Comm comm) {
  return parallel_max(comm, vector_median(trial->rounds, trial->seconds[kind]));
}

// A variable step is taken to stay as it is, and a flow to become steady only at its cap.
static int64_t count_steps(const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *clock = &sweep->state.clock;
  if (stepping_known_steps(stepping) >= 0) return stepping_known_steps(stepping);
  if (stepping->stop == STOP_WHEN_STEADY) return stepping->steps;
  const double left = fmax(0, stepping->end_time - clock->time);
  return clock->step + (int64_t)fmin(ceil(left / clock->dt[0] - 1e-6), 0x1p53);
}

static int count_machine_ranks(MPI_Comm comm) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const int ranks = parallel_size(machine);
  MPI_Comm_free(&machine);
  return (int)parallel_max(comm, ranks);
}

static bool build(Trial *trial, const Job *job, Plan *plan, Error *error) {
  const Settings *settings = job->settings;
  if (!simulation_from_case(&trial->simulation, &trial->goal, job->comm, settings, error))
    return false;
  plan->options = storage_options(job, trial->simulation.mesh, job->options->folder);
  plan->options.ranks = parallel_size(job->comm);
  plan->options.rank = 0;
  plan->machine_ranks = count_machine_ranks(job->comm);
  plan->forward_only = !settings->has_objective;
  // The table has the strategies with a disk tier, whichever the case's own is.
  ckpt_options probed = plan->options;
  probed.strategy = CKPT_TWOLEVEL;
  if (plan->forward_only)
    return trajectory_init(&trial->forward_only, &trial->simulation.sweep, (Reversal){0}, probed,
                           error);
  return simulation_create_gradient(&trial->simulation, &trial->goal, probed, &trial->gradient,
                                    error);
}

static bool measure(Trial *trial, const Job *job, Plan *plan, Error *error) {
  ckpt_workload *workload = &plan->workload;
  if (!build(trial, job, plan, error)) return false;
  plan->other_seconds = clock_seconds() - job->start_seconds;
  if (!time_steps(trial, job->comm, error)) return false;
  plan->solver_bytes = parallel_max(job->comm, memory_peak());
  plan->replay_seconds = median_seconds(trial, REPLAY, job->comm);
  workload->step_seconds = median_seconds(trial, FIRST_RUN, job->comm);
  workload->adjoint_step_seconds = median_seconds(trial, ADJOINT, job->comm);
  workload->open_ended = plan->steps_estimated = stepping_known_steps(&job->settings->stepping) < 0;
  if (workload->steps == 0) workload->steps = count_steps(&trial->simulation.sweep);
  if (!trajectory_probe(trial->gradient ? &trial->gradient->trajectory : &trial->forward_only,
                        workload, error))
    return false;
  if (workload->bandwidth > 0)
    plan->other_seconds +=
        storage_result_bytes(job->settings, trial->simulation.mesh) / workload->bandwidth;
  return true;
}

bool plan_measure(const Job *job, Plan *plan, Error *error) {
  const bool makes_folder =
      parallel_rank(job->comm) == 0 && access(job->options->folder, F_OK) != 0;
  Trial trial = {0};
  const bool measured = measure(&trial, job, plan, error);
  gradient_destroy(&trial.gradient);
  trajectory_free(&trial.forward_only);
  simulation_free(&trial.simulation);
  MPI_Barrier(job->comm);
  if (makes_folder) rmdir(job->options->folder);
  return measured;
}
