// nekadj optimize CASE.par
#include <inttypes.h>

#include "app/commands/iterations.h"
#include "app/commands/optimum.h"
#include "app/commands/search_formulation.h"
#include "app/resume/search_files.h"
#include "app/resume/search_limits.h"
#include "app/resume/state_file.h"
#include "lib/case/footprint.h"
#include "lib/case/stored_fields.h"

typedef struct {
  Pool pool;
  Formulation formulation;
  VectorFunction guess;
  SearchLimits limits;

  Run run;
  Search *search;
  StateParts state; // of optimizer.state
  Table *table;
  double *first_mesh; // its positions, if the controls move it
  Suspension suspension;
  // The recorder's observers, which see only the run of the best controls.
  SweepObserver of_states;
  GradientObserver of_reversals;
  bool recording;
} Optimization;

static bool read_section(Optimization *self, const Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  if (!settings->has_objective)
    return case_file_refuse(file, "OBJECTIVE", "type", error,
                            "there is nothing to optimize: the case has no [OBJECTIVE]");
  return search_formulation_read(settings, &self->pool, &self->formulation, &self->guess, error) &&
         search_limits_read(file, &self->limits, error) && optimum_accepts(settings, error);
}

// Not collective. A suspension drops the sweep under way, since the search is saved already.
static bool may_go_on(Optimization *self, Error *error) {
  return !suspension_is_due(&self->suspension) ||
         error_set(error, ERROR_SUSPENDED, "suspended after %" PRId64 " iterations",
                   self->search->lbfgs->progress->iteration);
}

static bool poll(void *context, Error *error) {
  Optimization *self = context;
  return error_agree(self->run.job->comm, may_go_on(self, error), error);
}

static bool see_state(void *context, const Sweep *sweep, Error *error) {
  Optimization *self = context;
  return (!self->recording || self->of_states.see(self->of_states.context, sweep, error)) &&
         poll(self, error);
}

static bool see_reversal(void *context, const Clock *clock, double norm, Error *error) {
  Optimization *self = context;
  const GradientObserver *recorder = &self->of_reversals;
  return (!self->recording || recorder->reversed(recorder->context, clock, norm, error)) &&
         may_go_on(self, error);
}

static void take_over_observers(Optimization *self) {
  Run *run = &self->run;
  self->suspension = run->recorder.suspension;
  self->of_states = run->simulation.sweep.observer;
  self->of_reversals = run->gradient->observer;
  run->simulation.sweep.observer = (SweepObserver){see_state, self};
  run->gradient->observer = (GradientObserver){see_reversal, self};
  if (run->trajectory) run->trajectory->observer = (TrajectoryObserver){0};
  if (run->steady) run->steady->watch = (Watch){poll, .context = self};
}

// With a steady flow, the state also has the flow from which the next search for one starts.
static bool declare_state(Optimization *self, Error *error) {
  Steady *steady = self->run.steady;
  self->state.pool = &self->pool;
  search_declare_state(self->search, &self->state);
  if (steady) steady_declare_warm_start(steady, &self->state);
  return pool_agree(&self->pool, self->run.job->comm, error);
}

// The row comes first, since a resume can drop one but not make one up.
static bool save(Optimization *self, Error *error) {
  Run *run = &self->run;
  const Lbfgs *lbfgs = self->search->lbfgs;
  if ((!lbfgs->progress->stalled && !(search_keep_warm_start(self->search, error) &&
                                      iterations_add(run, self->search, self->table, error))) ||
      !state_file_write(run->job->comm, folder_file(&run->folder, OPTIMIZER_STATE).text,
                        &self->state, error))
    return false;
  if (!lbfgs->progress->stalled) iterations_summarize(run, self->search, NULL);
  run->has_saved = self->suspension.progressed = true;
  return true;
}

static bool start(Optimization *self, Error *error) {
  Run *run = &self->run;
  const Space *space = run->simulation.space;
  if (function_is_zero(&self->guess)) return search_start(self->search, NULL, error);
  double *guess = pool_doubles(&self->pool, space->field_size);
  return pool_agree(&self->pool, run->job->comm, error) &&
         stored_fields_load(&self->pool, space, FIELD_CHANGE "/initial",
                            run->job->settings->carries_fields, &self->guess, error) &&
         space_sample(space, &self->guess, run->simulation.flow.stepping.start_time, guess,
                      error) &&
         search_start(self->search, guess, error);
}

static bool take_up(Optimization *self, Error *error) {
  Run *run = &self->run;
  const Lbfgs *lbfgs = self->search->lbfgs;
  const Path path = folder_file(&run->folder, OPTIMIZER_STATE);
  StateFound found = STATE_MISSING;
  if (!state_file_read(run->simulation.space, path.text, &self->state, &found, error)) return false;
  if (found == STATE_WHOLE) {
    log_line(run->job->log, "resuming after %" PRId64 " iterations", lbfgs->progress->iteration);
    return iterations_open(run, lbfgs->progress->iteration, &self->table, error);
  }
  if (found == STATE_DAMAGED)
    log_warning(run->job->log, "%s is damaged, so the search starts again", path.text);
  else if (run->folder.found.extends)
    log_warning(run->job->log, "the finished search in %s has kept no state, so it starts again",
                run->folder.root);
  parts_zero(&self->state, 0); // a shortage of memory then shows at once
  return iterations_open(run, -1, &self->table, error) && start(self, error) && save(self, error);
}

static SearchStop find_stop(const Optimization *self) {
  const Lbfgs *lbfgs = self->search->lbfgs;
  return search_limits_stop(self->limits, lbfgs->progress->iteration,
                            search_reduction(self->search), lbfgs->progress->stalled);
}

#define LENGTH_VARIES                                                                              \
  "the run's length changes with the controls, which the objective feels and its gradient leaves " \
  "out; stop at an endTime instead"

// Refuses a search whose first step stalls because the run's length varies. One that gets further
// only has the warning of warn_of_steps.
static bool check_headway(const Optimization *self, Error *error) {
  const LbfgsProgress *progress = self->search->lbfgs->progress;
  if (!self->search->duration_varies || !progress->stalled || progress->iteration > 0) return true;
  const Settings *settings = self->run.job->settings;
  const bool steady = settings->stepping.stop == STOP_WHEN_STEADY;
  case_file_refuse(settings->file, "GENERAL", steady ? "steadyTol" : "variableDt", error,
                   "no step improves the objective, because %s" LENGTH_VARIES,
                   steady ? "" : "with variableDt and numSteps ");
  return error_mark_inevitable(error);
}

static void warn_of_steps(const Optimization *self) {
  const Lbfgs *lbfgs = self->search->lbfgs;
  Log *log = self->run.job->log;
  if (self->search->duration_varies)
    log_warning(log, "these controls may not be the best: " LENGTH_VARIES);
  if (lbfgs->progress->stalled && lbfgs->problem.noise > 0)
    log_warning(log, "with variableDt the steps follow the controls, and their error hides what is "
                     "left to gain; lower targetCFL, or use a fixed dt, to go further");
}

static void warn_of_setback(const Optimization *self) {
  const Search *search = self->search;
  if (search->lbfgs->progress->iteration > 0 && search->setback.message[0] &&
      search_reduction(search) > self->limits.tolerance)
    log_warning(self->run.job->log,
                "these controls may not be the best, since a longer step failed: %s",
                search->setback.message);
}

static bool run_best(Optimization *self, SearchStop stop, Error *error) {
  Run *run = &self->run;
  log_line(run->job->log, "stopping, as %s; running the best controls", stop.reason);
  warn_of_steps(self);
  warn_of_setback(self);
  if (!error_agree(run->job->comm, table_close(&self->table, error), error) ||
      !search_apply_best(self->search, error))
    return false;
  iterations_summarize(run, self->search, stop.name);
  if (!run_follow_mesh(run, error)) return false;
  self->recording = true;
  if (run->trajectory) {
    run->trajectory->observer = recorder_of_trajectory(&run->recorder);
    run->trajectory->observer.suspend = NULL;
  }
  if (!run_solve(run, error)) {
    error->inevitable = false; // or else the folder would be given up, and the search with it
    return error->kind != ERROR_SUSPENDED &&
           error_prefix(error, "the search is saved, but the run of its best controls failed: ");
  }
  if (self->first_mesh)
    datasets_add(&run->datasets,
                 (Dataset){FIELD_INITIAL_POINTS, DATASET_POSITIONS, self->first_mesh, 1, NULL});
  return optimum_write(run, error);
}

// The results are on the best mesh, and a picture of them wants the first one beside it.
static bool keep_first_mesh(Optimization *self, Error *error) {
  const Mesh *mesh = self->run.simulation.mesh;
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  if (!(goal_reaches(&self->run.goal) & REACHES_MESH)) return true;
  double *positions = self->first_mesh = pool_doubles(&self->run.pool, size * mesh->element_count);
  for (LocalIndex element = 0; positions && element < mesh->element_count; element++)
    mesh_element_positions(mesh, element, positions + element * size);
  return pool_agree(&self->run.pool, mesh->comm, error);
}

static bool optimize(Optimization *self, Error *error) {
  if (!keep_first_mesh(self, error) ||
      !search_create(self->run.gradient, self->formulation, &self->search, error))
    return false;
  take_over_observers(self);
  if (!declare_state(self, error) || !take_up(self, error)) return false;
  SearchStop stop;
  while (!(stop = find_stop(self)).name)
    if (!search_iterate(self->search, error) || !check_headway(self, error) || !save(self, error))
      return false;
  return run_best(self, stop, error);
}

bool command_optimize(const Job *job, Error *error) {
  Optimization self = {0};
  const Workspace workspace = {
      .velocities =
          search_changes(&job->settings->formulation) * goal_field_count(&job->settings->goal),
      .purpose = "the optimizer's copies of the controls",
      .advice = "control fewer fields, use fewer elements, or spread the ranks over more memory"};
  const bool accepted = error_agree(job->comm, read_section(&self, job->settings, error), error) &&
                        footprint_check(job->comm, job->settings, workspace, error);
  const bool optimized = accepted && run_begin(&self.run, job, error) &&
                         (self.run.finished_earlier || optimize(&self, error));
  Error secondary;
  (void)table_close(&self.table, &secondary); // it is open only after another failure
  search_destroy(&self.search);
  pool_free(&self.pool);
  return accepted && run_end(&self.run, optimized, error);
}
