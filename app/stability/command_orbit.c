// nekadj orbit CASE.par
#include "adjoint/newton/shooting.h"
#include "app/commands/autosave.h"
#include "app/json.h"
#include "base/clock.h"
#include "base/vector.h"
#include "lib/case/footprint.h"
#include "lib/case/settings_steady.h"
#include "lib/modes/modal.h"

typedef struct {
  Run run;
  Autosave autosave;
  Shooting *shooting;
} Cycle;

// A flow that is not forced has no time of its own, so a run from its file starts at zero.
static void describe(Cycle *self) {
  Run *run = &self->run;
  const Shooting *shooting = self->shooting;
  run->final_clock.time = shooting->forced ? shooting->flow.stepping.start_time : 0;
  summary_add_newton(&run->summary, shooting->progress);
  json_set_real(run->summary.root, "period", shooting->best.period);
}

static void take_best(Cycle *self) {
  Simulation *simulation = &self->run.simulation;
  simulation->flow = shooting_flow(self->shooting, self->shooting->best.period);
  vector_copy(simulation->operators->whole.field_size, self->shooting->best.start,
              simulation->initial);
  self->run.datasets.count = 0;
}

// The best iterate has no pressure, and no state of the run is at hand to have one.
static bool collect(void *context) {
  Cycle *self = context;
  Simulation *simulation = &self->run.simulation;
  if (!self->shooting->progress.begun) return false;
  self->run.datasets.count = 0;
  datasets_add_fields(&self->run.datasets, FIELD_FINAL, simulation->operators,
                      self->shooting->best.start);
  describe(self);
  return true;
}

// The closing run records one period.
static bool search(Cycle *self, NewtonLimits limits, Error *error) {
  Run *run = &self->run;
  const double start = clock_seconds();
  if (!shooting_create(&run->simulation.flow, limits, &self->shooting, error)) return false;
  self->shooting->watch = autosave_watch(&self->autosave);
  if (!autosave_open(&self->autosave, run, &self->shooting->parts, (Collector){collect, self},
                     error))
    return false;
  if (!shooting_find(self->shooting, run->simulation.initial, error)) {
    autosave_salvage(&self->autosave, error);
    return false;
  }
  summary_add_seconds(&run->summary, "orbit", clock_seconds() - start);
  warnings_see_newton(run->job->log, &run->job->settings->problem, limits,
                      self->shooting->progress);
  take_best(self);
  describe(self);
  if (!run_solve(run, error)) return false;
  describe(self);
  return true;
}

bool command_orbit(const Job *job, Error *error) {
  Settings settings = *job->settings;
  settings.has_objective = false;
  Job own_job = *job;
  own_job.settings = &settings;
  NewtonLimits limits = {0};
  if (!error_agree(job->comm,
                   modal_require_steps(job->settings, "orbit", error) &&
                       settings_read_newton(&settings, &limits, error),
                   error))
    return false;
  const Workspace workspace = {
      .velocities = SHOOTING_FIELDS + GMRES_OTHER_VECTORS + limits.march.subspace,
      .states = 1,
      .purpose = "Newton's method and its Krylov vectors",
      .advice = "lower subspace in [STEADY], or spread the ranks over more memory"};
  if (!footprint_check(job->comm, &settings, workspace, error)) return false;
  if (job->settings->has_objective)
    log_line(job->log, "note: an orbit has no gradient, so [OBJECTIVE] plays no part");
  Cycle self = {0};
  const bool found = run_begin(&self.run, &own_job, error) &&
                     (self.run.finished_earlier || search(&self, limits, error));
  const bool ended = run_end(&self.run, found, error);
  shooting_destroy(&self.shooting);
  return ended;
}
