#include "app/commands/run.h"

#include <inttypes.h>
#include <string.h>

#include "app/results/results.h"
#include "app/resume/step_rule.h"
#include "app/resume/storage.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "io/case/case_signals.h"
#include "io/case/case_stored.h"
#include "lib/case/settings_checkpoint.h"

static bool build_solver(Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  if (!simulation_from_case(&run->simulation, &run->goal, run->job->comm, settings, error))
    return false;
  const Space *space = run->simulation.space;
  run->datasets.pool = run->final.pool = &run->pool;
  if (settings->has_objective && !settings->goal.steady)
    parts_add_twins(&run->final, &run->simulation.sweep.state.parts, PART_SOLUTION);
  return instruments_init(&run->instruments, &run->pool, space, settings, error);
}

static bool check_objective(const Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  const bool disturbed = run->job->options->command == COMMAND_OPTIMIZE &&
                         (case_file_has(settings->file, "OPTIMIZE", "initialEnergy") ||
                          case_file_has(settings->file, "OPTIMIZE", "initialGuess"));
  return simulation_check_ratios(&run->simulation, settings, run->simulation.initial, disturbed,
                                 error);
}

ckpt_options run_checkpoint_options(const Run *run, const Storage *storage, Path *disk,
                                    Arithmetic *arithmetic) {
  *disk = folder_disk_tier(&run->folder, storage);
  *arithmetic = arithmetic_describe(run->identity.data_bits);
  ckpt_options options = storage_options(run->job, run->simulation.mesh, disk->text);
  options.name = storage->name[0] ? storage->name : NULL;
  options.arithmetic = arithmetic->text;
  return options;
}

// Makes a gradient of the goal, or without one a trajectory that only goes forward.
static bool create_checkpointed(Run *run, const Storage *storage, Sweep *sweep, const Goal *goal,
                                Gradient **gradient, Error *error) {
  Path disk;
  Arithmetic arithmetic;
  const ckpt_options options = run_checkpoint_options(run, storage, &disk, &arithmetic);
  return goal ? gradient_create(sweep, goal, run->simulation.initial, options, gradient, error)
              : trajectory_init(&run->own_trajectory, sweep, (Reversal){0}, options, error);
}

bool run_create_gradient(Run *run, Sweep *sweep, Goal goal, Gradient **gradient, Error *error) {
  const Storage second = storage_of_second(&run->folder.found.storage);
  return create_checkpointed(run, &second, sweep, &goal, gradient, error);
}

static bool prepare_steady(Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  Simulation *simulation = &run->simulation;
  const bool series = run->job->options->command != COMMAND_STEADY;
  return steady_create(&simulation->flow, settings->newton, series, &run->steady, error) &&
         (!settings->has_objective ||
          gradient_create_bare(&simulation->sweep, run->steady, &run->goal, simulation->initial,
                               &run->gradient, error));
}

static bool prepare_trajectory(Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  const Goal *goal = settings->has_objective ? &run->goal : NULL;
  if (settings->goal.steady) return prepare_steady(run, error);
  if (options_command_searches(run->job->options) || (!goal && !run->folder.resumable)) return true;
  if (!create_checkpointed(run, &run->folder.found.storage, &run->simulation.sweep, goal,
                           &run->gradient, error))
    return false;
  run->trajectory = goal ? &run->gradient->trajectory : &run->own_trajectory;
  run->trajectory->resume = run->folder.found.start == START_RESUMED;
  return true;
}

// Under a cap, the time to save a state is known before the first transfer has shown it.
static Suspension plan_suspension(const Run *run) {
  const Job *job = run->job;
  const Sweep *sweep = &run->simulation.sweep;
  const double bytes = parallel_sum(job->comm, (double)(parts_bytes(&sweep->state.parts, 0) +
                                                        parts_bytes(&sweep->means.parts, 0)));
  const double cap = job->settings->checkpoint.bandwidth;
  return suspension_plan(job->start_seconds, job->settings->wall_seconds,
                         cap > 0 ? bytes / cap : 0);
}

static bool open_recorder(Run *run, Error *error) {
  Recorder *recorder = &run->recorder;
  if (!recorder_open(recorder, &run->folder, run->job->settings, &run->instruments,
                     plan_suspension(run), run->job->log, error))
    return false;
  run->simulation.sweep.observer = recorder_of_sweep(recorder);
  if (run->trajectory) run->trajectory->observer = recorder_of_trajectory(recorder);
  if (run->gradient) run->gradient->observer = recorder_of_gradient(recorder);
  return true;
}

static void announce(const Run *run) {
  const Job *job = run->job;
  const Mesh *mesh = run->simulation.mesh;
  const int ranks = parallel_size(job->comm);
  log_line(job->log,
           "%s: %dD, %" PRId64 " elements of order %d, %" PRId64 " points, %s solver, %d rank%s",
           job->options->case_path, mesh->dimension, mesh->total_elements, mesh->order,
           mesh->total_elements * mesh->element_size,
           run->simulation.flow.operators->solver->methods->name, ranks, ranks == 1 ? "" : "s");
  if (ranks < job->launched_ranks)
    log_line(job->log, "note: this mesh feeds %d of the %d ranks; the rest sit idle", ranks,
             job->launched_ranks);
  if (run->folder.found.pending)
    log_line(job->log, "note: writing to %s, until the result in %s can be replaced",
             run->folder.path.text, run->folder.root);
}

static void say_unresumable(const Job *job) {
  char cause[128];
  snprintf(cause, sizeof cause, "strategy = %s keeps nothing on disk, so this run",
           checkpoint_strategy_name(job->settings->checkpoint.strategy));
  const bool limited = job->settings->wall_seconds > 0;
  if (limited || job->options->resume)
    log_warning(job->log, "%s cannot resume%s", cause, limited ? ", and ignores wallTime" : "");
  else
    log_line(job->log, "note: %s cannot resume", cause);
}

static void recall(Run *run) {
  run->finished_earlier = true;
  log_line(run->job->log, "%s has finished already", run->folder.root);
  if (run->folder.is_writer) run->summary = summary_read(run->folder.root);
  summary_print(&run->summary, run->job->log);
  storage_discard(&run->folder, &run->folder.found.earlier, run->job->log);
}

static bool spares(const char *folder, const char *path, Error *error) {
  return !path || !results_include(folder, path) ||
         error_set(error, ERROR_INPUT,
                   "this run would remove %s, which its own case needs; copy it elsewhere, or "
                   "choose another --out",
                   path);
}

static bool spares_stored(const char *folder, const Settings *settings, Error *error) {
  const CaseFile *file = settings->file;
  for (int i = 0; i < settings->goal.term_count; i++)
    if (!spares(folder, settings->term_sources[i].table, error)) return false;
  for (int i = 0; i < case_signal_count(file); i++)
    if (!spares(folder, case_signal_table(file, i), error)) return false;
  for (const CaseStored *stored = case_stored_first(file); stored; stored = stored->next)
    for (int term = 0; term < stored->count; term++)
      if (!spares(folder, stored->names[term].path, error)) return false;
  return true;
}

// A new run clears an unfinished one out before its first step. A finished one stays until the end,
// and may well be what it starts from; but an optimum is a case that only its folder has.
static bool spares_inputs(const Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  const char *folder = run->folder.path.text, *case_path = run->job->options->case_path;
  if (run->folder.found.start != START_ANEW) return true;
  const bool spared =
      (!strstr(case_path, "optimum.par") || spares(run->folder.root, case_path, error)) &&
      spares(folder, settings->start.path, error) && spares_stored(folder, settings, error);
  return error_agree(run->job->comm, spared, error);
}

bool run_begin(Run *run, const Job *job, Error *error) {
  *run = (Run){.job = job};
  const Settings *settings = job->settings;
  const Findings *found = &run->folder.found;
  if (!build_solver(run, error) || !check_objective(run, error) ||
      !identity_init(&run->identity, options_command_name(job->options), settings, &run->simulation,
                     &run->goal, error) ||
      !folder_open(&run->folder, job, &run->identity, error) || !spares_inputs(run, error))
    return false;
  if (found->start == START_DONE) {
    recall(run);
    return true;
  }
  if (!step_rule_settle(&run->folder, &run->identity, &run->simulation, error)) return false;
  if (!frames_have_room(&run->folder, settings, error) || !prepare_trajectory(run, error))
    return false;
  if (found->start != START_RESUMED) storage_discard(&run->folder, &found->earlier, job->log);
  run->owns_folder = true;
  if (!folder_begin(&run->folder, settings->file, error) || !open_recorder(run, error))
    return false;
  announce(run);
  profiler_add_call(job->profiler, THREAD_MAIN, "set-up", job->start_seconds,
                    clock_seconds() - job->start_seconds);
  run->simulation.mesh->profiler = job->profiler;
  if (!run->folder.resumable) say_unresumable(job);
  summary_start(&run->summary, &run->simulation.flow, job->launched_ranks,
                clock_seconds() - job->start_seconds);
  return true;
}

bool run_follow_mesh(Run *run, Error *error) {
  Design *design = run->gradient->design;
  return design->moves == 0 || (design_anchor(design, error) &&
                                instruments_init(&run->instruments, &run->pool,
                                                 run->simulation.space, run->job->settings, error));
}

static bool sweep_forward(Run *run, Error *error) {
  const double start = clock_seconds();
  const double *initial = run->gradient ? run->gradient->design->initial : run->simulation.initial;
  const bool swept = run->gradient     ? gradient_forward(run->gradient, error)
                     : run->trajectory ? trajectory_forward(run->trajectory, initial, error)
                                       : sweep_run(&run->simulation.sweep, initial, error);
  summary_add_sweep(&run->summary, &run->simulation.sweep, swept, clock_seconds() - start);
  run->simulation.sweep.observer = (SweepObserver){0};
  run->final_clock = run->simulation.sweep.state.clock;
  datasets_add_fields(&run->datasets, FIELD_INITIAL, run->simulation.operators, initial);
  datasets_add_solution(&run->datasets, &run->job->settings->output, &run->simulation.flow,
                        run->gradient ? &run->final : &run->simulation.sweep.state.parts);
  datasets_add_means(&run->datasets, &run->simulation.sweep);
  return swept;
}

void run_describe_steady(Run *run) {
  const Simulation *simulation = &run->simulation;
  const FlowState *state = &simulation->sweep.state;
  run->datasets.count = 0;
  datasets_add_fields(&run->datasets, FIELD_INITIAL, simulation->operators,
                      run->gradient ? run->gradient->design->initial : simulation->initial);
  datasets_add_solution(&run->datasets, &run->job->settings->output, &simulation->flow,
                        &state->parts);
  summary_add_newton(&run->summary, run->steady->progress);
  summary_add_state(&run->summary,
                    space_dot(simulation->space, state->velocity, state->velocity) / 2);
}

static bool find_steady(Run *run, Error *error) {
  Sweep *sweep = &run->simulation.sweep;
  const double start = clock_seconds();
  if (!(run->gradient ? gradient_forward(run->gradient, error)
                      : steady_find(run->steady, run->simulation.initial, &sweep->state, error)) ||
      !sweep_begin(sweep, error))
    return false;
  warnings_see_newton(run->job->log, &run->job->settings->problem, run->steady->limits,
                      run->steady->progress);
  run_describe_steady(run);
  summary_add_seconds(&run->summary, "steady", clock_seconds() - start);
  return true;
}

static bool sweep_back(Run *run, Error *error) {
  if (!run->steady)
    parts_copy_to_twins(&run->simulation.sweep.state.parts, PART_SOLUTION, &run->final);
  const double start = clock_seconds();
  if (!gradient_reverse(run->gradient, error)) return false;
  summary_add_gradient(&run->summary, run->gradient, clock_seconds() - start);
  const Design *design = run->gradient->design;
  for (int i = 0; i < design->goal.control_count; i++)
    if (control_is_field(&design->goal.controls[i]))
      datasets_add_field(&run->datasets, FIELD_GRADIENT, design->goal.controls[i].name,
                         design_field(design, i), design_part(design, run->gradient->result, i));
  return datasets_add_normal(&run->datasets, design, run->gradient->result, error);
}

bool run_solve(Run *run, Error *error) {
  if (run->finished_earlier) return true;
  const bool solved = (run->steady ? find_steady : sweep_forward)(run, error) &&
                      (!run->gradient || sweep_back(run, error));
  if (run->trajectory) summary_add_resumption(&run->summary, run->trajectory);
  if (solved) summary_print(&run->summary, run->job->log);
  return solved;
}
