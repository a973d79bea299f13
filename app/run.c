#include "app/run.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/vector.h"

static bool build_solver(Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  if (!simulation_init(&run->simulation, run->job->comm, settings, error)) return false;
  const Space *space = run->simulation.space;
  run->sweep = sweep_plan(&run->pool, run->simulation.flow);
  // Replays overwrite the flow's state; without them it can stand for itself.
  const bool copied = settings->has_objective;
  run->final_velocity = copied ? pool_doubles(&run->pool, space->velocity_size)
                               : run->simulation.flow->state.velocity;
  run->final_pressure = copied ? pool_doubles(&run->pool, space->pressure_size)
                               : run->simulation.flow->state.pressure;
  return pool_agree(&run->pool, run->job->comm, error);
}

bool run_create_gradient(Run *run, Goal goal, Gradient **gradient, Error *error) {
  const Path inside = path_join(run->job->options->folder, "checkpoints");
  ckpt_options options = run->job->settings->checkpoint;
  if (!options.directory) options.directory = inside.text;
  return gradient_create(&run->sweep, goal, options, gradient, error);
}

static bool prepare_gradient(Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  if (!settings->has_objective) return true;
  if (settings->goal.objective == OBJECTIVE_ENERGY_RATIO &&
      space_norm(run->simulation.space, run->simulation.initial) == 0)
    return case_file_refuse(settings->file, "OBJECTIVE", "type", error,
                            "energyRatio divides by the initial energy, which is zero; give "
                            "[VELOCITY] initial, or use type = energy");
  return run_create_gradient(run, settings->goal, &run->gradient, error);
}

static void announce(const Run *run) {
  const Job *job = run->job;
  const Mesh *mesh = run->simulation.mesh;
  const int ranks = parallel_size(job->comm);
  log_line(job->log,
           "%s: %dD, %" PRId64 " elements of order %d, %" PRId64 " points, %s solver, %d rank%s",
           job->options->case_path, mesh->dimension, mesh->total_elements, mesh->order,
           mesh->total_elements * mesh->element_size, run->simulation.flow->solver->methods->name,
           ranks, ranks == 1 ? "" : "s");
  if (ranks < job->launched_ranks)
    log_line(job->log, "note: this mesh feeds %d of the %d ranks; the rest sit idle", ranks,
             job->launched_ranks);
}

bool run_begin(Run *run, const Job *job, Error *error) {
  *run = (Run){.job = job};
  if (!build_solver(run, error) || !prepare_gradient(run, error) ||
      !folder_open(&run->folder, job->comm, job->options->folder, job->settings->file, error) ||
      !recorder_open(&run->recorder, &run->folder, job->settings, job->log, error))
    return false;
  run->sweep.observer = recorder_of_sweep(&run->recorder);
  if (run->gradient) run->gradient->observer = recorder_of_gradient(&run->recorder);
  announce(run);
  summary_start(&run->summary, run->simulation.flow, job->launched_ranks,
                clock_seconds() - job->start_seconds);
  return true;
}

static void add_dataset(Run *run, const char *name, DatasetKind kind, const double *values) {
  const double scale = kind == DATASET_PRESSURE ? run->simulation.flow->problem.density : 1;
  run->datasets[run->dataset_count++] = (Dataset){name, kind, values, scale};
}

static bool sweep_forward(Run *run, Error *error) {
  const double start = clock_seconds();
  const bool swept = run->gradient ? gradient_forward(run->gradient, run->simulation.initial, error)
                                   : sweep_run(&run->sweep, run->simulation.initial, error);
  summary_add_sweep(&run->summary, &run->sweep, swept, clock_seconds() - start);
  run->sweep.observer = (SweepObserver){0};
  run->final_clock = run->simulation.flow->state.clock;
  add_dataset(run, "/initial/velocity", DATASET_VELOCITY, run->simulation.initial);
  add_dataset(run, "/final/velocity", DATASET_VELOCITY, run->final_velocity);
  add_dataset(run, "/final/pressure", DATASET_PRESSURE, run->final_pressure);
  return swept;
}

static bool sweep_back(Run *run, Error *error) {
  vector_copy(run->simulation.space->velocity_size, run->simulation.flow->state.velocity,
              run->final_velocity);
  vector_copy(run->simulation.space->pressure_size, run->simulation.flow->state.pressure,
              run->final_pressure);
  const double start = clock_seconds();
  if (!gradient_reverse(run->gradient, run->simulation.initial, error)) return false;
  summary_add_gradient(&run->summary, run->gradient, clock_seconds() - start);
  add_dataset(run, "/gradient/initial", DATASET_VELOCITY, run->gradient->by_initial);
  return true;
}

bool run_solve(Run *run, Error *error) {
  if (!sweep_forward(run, error) || (run->gradient && !sweep_back(run, error))) return false;
  summary_print(&run->summary, run->job->log);
  return true;
}

static bool write_summary(Run *run, const Error *failure, Error *error) {
  const Folder *folder = &run->folder;
  return error_agree(
      folder->comm,
      !folder->keeper ||
          summary_write(&run->summary, failure, folder_file(folder, "summary.json").text, error),
      error);
}

bool run_end(Run *run, bool succeeded, Error *error) {
  // The summary is last: once it says "done", the rest is whole.
  succeeded =
      succeeded && recorder_close(&run->recorder, error) &&
      field_file_write(run->simulation.space, run->folder.path, "fields", run->final_clock.time,
                       run->final_clock.step, run->dataset_count, run->datasets, error) &&
      write_summary(run, NULL, error);
  if (succeeded) log_line(run->job->log, "results in %s", run->folder.path);

  Error secondary; // the first error is the one to report
  (void)recorder_close(&run->recorder, &secondary);
  if (!succeeded && run->summary.started) (void)write_summary(run, error, &secondary);
  summary_free(&run->summary);
  gradient_destroy(&run->gradient);
  simulation_free(&run->simulation);
  pool_free(&run->pool);
  return succeeded;
}
