#include "app/stability/modal_run.h"

#include <math.h>

#include "app/json.h"
#include "base/clock.h"

void modal_run_init(ModalRun *self, const Job *job, Modal *modal) {
  *self = (ModalRun){*job->settings, *job, .modal = modal};
  self->job.settings = &self->settings;
}

static void simplify_output(Settings *settings, Log *log) {
  OutputRule *output = &settings->output;
  if (output->nek) log_line(log, "note: modes are written in HDF5 alone");
  if (output->averages || output->vorticity || output->q)
    log_line(log, "note: modes have no means and no derived fields");
  settings->has_objective = output->nek = output->averages = false;
  output->hdf5 = true;
}

bool modal_run_begin(ModalRun *self, Workspace workspace, Error *error) {
  simplify_output(&self->settings, self->job.log);
  self->run.job = &self->job;
  self->modal->watch = autosave_watch(&self->autosave);
  self->modal->parts.pool = &self->run.pool;
  return modal_check_footprint(self->modal, self->job.comm, workspace, error) &&
         run_begin(&self->run, &self->job, error);
}

bool modal_run_take_base(ModalRun *self, bool warns, Error *error) {
  Run *run = &self->run;
  Simulation *simulation = &run->simulation;
  Modal *modal = self->modal;
  self->start_seconds = clock_seconds();
  run->recorder.warnings.needs_fixed_step = true;
  datasets_add_fields(&run->datasets, FIELD_INITIAL, simulation->operators, simulation->initial);
  self->base_datasets = run->datasets.count;
  if (!sweep_reset(&simulation->sweep, simulation->initial, error)) return false;
  run->final_clock = simulation->sweep.state.clock;
  json_set_real(run->summary.root, "kinetic_energy", simulation->sweep.energy);
  if (!modal_take_base(modal, &simulation->flow, &simulation->sweep, simulation->initial, warns,
                       error))
    return false;
  json_set_real(run->summary.root, "base_residual", modal->residual);
  if (modal->spanwise == 0) return true;
  json_set_real(run->summary.root, "spanwise", modal->spanwise);
  log_line(modal->log, "spanwise wavenumber %g, wavelength %.4g", modal->spanwise,
           2 * M_PI / fabs(modal->spanwise));
  return true;
}

bool modal_run_linearize(ModalRun *self, bool repeats, Error *error) {
  Run *run = &self->run;
  Modal *modal = self->modal;
  Path disk;
  Arithmetic arithmetic;
  const ckpt_options checkpoints =
      modal->evolving ? run_checkpoint_options(run, &run->folder.found.storage, &disk, &arithmetic)
                      : (ckpt_options){0};
  if (!modal_linearize(modal, repeats, checkpoints, error)) return false;
  json_set_count(run->summary.root, "steps", modal->linear.plan.steps);
  json_set_real(run->summary.root, "horizon", modal->horizon);
  return true;
}

bool modal_run_open(ModalRun *self, Collector collector, Error *error) {
  return autosave_open(&self->autosave, &self->run, &self->modal->parts, collector, error);
}

void modal_run_clear(ModalRun *self, const char *const *keys) {
  self->run.datasets.count = self->base_datasets;
  for (; *keys; keys++) json_object_del(self->run.summary.root, *keys);
}

bool modal_run_end(ModalRun *self, bool succeeded, Error *error) {
  const Collector *collector = &self->autosave.collector;
  if (!succeeded) autosave_salvage(&self->autosave, error);
  if (succeeded && collector->collect) collector->collect(collector->context);
  if (self->run.summary.started)
    summary_add_seconds(&self->run.summary, "modes", clock_seconds() - self->start_seconds);
  modal_free(self->modal);
  return run_end(&self->run, succeeded, error);
}
