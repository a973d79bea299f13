#include "app/stability/modal_run.h"

#include <math.h>

#include "app/json.h"
#include "base/clock.h"
#include "base/vector.h"
#include "io/case/case_value.h"

enum { MAX_MODES = 64, MAX_SUBSPACE = 2000, MAX_ITERATIONS = 1000000 };

// A base is worth a warning if it changes by this share of itself in the time that it takes to
// cross the domain.
static const double UNSTEADY_SHARE = 0.02;

static const Choice BASE_FLOWS[] = {{"frozen", false}, {"evolving", true}, {NULL, 0}};

bool modal_run_require_steps(const Job *job, Error *error) {
  const Stepping *stepping = &job->settings->stepping;
  const CaseFile *file = job->settings->file;
  const char *command = options_command_name(job->options);
  if (stepping->variable)
    return case_file_refuse(file, "GENERAL", "variableDt", error,
                            "%s needs a fixed step: set variableDt = no", command);
  return stepping_known_steps(stepping) > 0 ||
         case_file_refuse(file, "GENERAL", "stopAt", error,
                          "%s needs a run of a known length, and of one step at least: stop at "
                          "numSteps or at endTime",
                          command);
}

static bool read_limits(CaseFile *file, int spare, KrylovLimits *limits, Error *error) {
  const CaseValue tolerance = case_value(file, "MODES", "tolerance");
  int64_t count = 0, iterations = 0;
  if (!case_value_count(case_value(file, "MODES", "count"), 1, MAX_MODES, &count, error) ||
      !case_value_count(case_value(file, "MODES", "iterations"), 1, MAX_ITERATIONS, &iterations,
                        error) ||
      !case_value_positive(tolerance, &limits->tolerance, error))
    return false;
  if (limits->tolerance >= 1)
    return case_value_refuse(tolerance, error, "it is relative, and must be below 1");
  const CaseValue given = case_value(file, "MODES", "subspace");
  const int least = arnoldi_least_subspace((int)count);
  int64_t subspace = least + spare;
  if (given.text && !case_value_count(given, least, MAX_SUBSPACE, &subspace, error)) return false;
  limits->count = (int)count;
  limits->iterations = (int)iterations;
  limits->subspace = (int)subspace;
  return true;
}

static bool read_base(ModalRun *modal, Error *error) {
  CaseFile *file = modal->settings.file;
  const CaseValue spanwise = case_value(file, "MODES", "spanwise");
  int evolving = 0;
  if (!case_value_choice(case_value(file, "MODES", "baseFlow"), BASE_FLOWS, &evolving, error) ||
      !case_value_number(spanwise, &modal->spanwise, error))
    return false;
  modal->evolving = evolving;
  return modal->spanwise == 0 || modal->settings.dimension == 2 ||
         case_value_refuse(spanwise, error,
                           "it gives 3D disturbances of a flow in 2D, and this mesh is in 3D");
}

bool modal_run_read(ModalRun *modal, const Job *job, int spare, Error *error) {
  *modal = (ModalRun){.settings = *job->settings, .job = *job};
  Settings *settings = &modal->settings;
  modal->job.settings = settings;
  if (!read_limits(settings->file, spare, &modal->limits, error) || !read_base(modal, error))
    return false;
  if (settings->output.nek) log_line(job->log, "note: modes are written in HDF5 alone");
  if (settings->output.averages || settings->output.vorticity || settings->output.q)
    log_line(job->log, "note: modes have no means and no derived fields");
  settings->has_objective = settings->output.nek = settings->output.averages = false;
  settings->output.hdf5 = true;
  return true;
}

bool modal_run_begin(ModalRun *modal, Workspace workspace, Error *error) {
  workspace.velocities += 1 + modal->evolving;
  workspace.checkpoints = modal->evolving;
  workspace.spanwise = modal->spanwise != 0;
  workspace.purpose = "the modes and their subspace";
  if (!workspace.advice)
    workspace.advice = "lower count or subspace in [MODES], or spread the ranks over more memory";
  modal->run.job = &modal->job;
  modal->watch = ledger_watch(&modal->ledger);
  modal->parts.pool = &modal->run.pool;
  return footprint_check(modal->job.comm, &modal->settings, workspace, error) &&
         run_begin(&modal->run, &modal->job, error);
}

// Takes the case's own run, as the recorder sees it.
static bool run_evolving(ModalRun *modal, double *residual, Error *error) {
  Simulation *simulation = &modal->run.simulation;
  const Space *whole = &simulation->operators->whole;
  const FlowState *state = &simulation->sweep.state;
  double *change = simulation->flow.work.load;
  if (!simulation_run(simulation, error)) return false;
  vector_copy(whole->field_size, state->values, change);
  vector_add(whole->field_size, -1, simulation->initial, change);
  *residual = space_rms(whole, change) / (state->clock.time - simulation->flow.stepping.start_time);
  return true;
}

static void warn_of_base(const ModalRun *modal, double residual) {
  const Simulation *simulation = &modal->run.simulation;
  const double size = space_rms(&simulation->operators->whole, simulation->initial);
  if (residual <=
      UNSTEADY_SHARE * size * jacobian_slow_rate(&simulation->flow, simulation->initial))
    return;
  if (modal->evolving)
    log_warning(modal->job.log,
                "the base flow is not periodic over this run, as the RMS of u(T) - u(0) over T is "
                "%.2g; find its cycle with nekadj orbit, and end the run at its period",
                residual);
  else
    log_warning(modal->job.log,
                "the base flow is not steady, as the RMS of du/dt is %.2g; unless it is meant to "
                "be held so, find a steady one with nekadj steady",
                residual);
}

bool modal_run_take_base(ModalRun *modal, bool warns, Error *error) {
  Run *run = &modal->run;
  Simulation *simulation = &run->simulation;
  double residual = 0;
  modal->start_seconds = clock_seconds();
  simulation->flow = flow_tightened_for(&simulation->flow, modal->limits.tolerance);
  datasets_add_fields(&run->datasets, FIELD_INITIAL, simulation->operators, simulation->initial);
  modal->base_datasets = run->datasets.count;
  if (!sweep_reset(&simulation->sweep, simulation->initial, error)) return false;
  run->final_clock = simulation->sweep.state.clock;
  json_set_real(run->summary.root, "kinetic_energy", simulation->sweep.energy);
  if (!base_flow_init(&modal->base, &simulation->flow, simulation->initial, modal->spanwise,
                      error) ||
      !(modal->evolving ? run_evolving(modal, &residual, error)
                        : sweep_begin(&simulation->sweep, error) &&
                              base_flow_residual(&modal->base, &residual, error)))
    return false;
  json_set_real(run->summary.root, "base_residual", residual);
  if (modal->spanwise != 0) json_set_real(run->summary.root, "spanwise", modal->spanwise);
  log_line(modal->job.log, "base flow  residual %.3e", residual);
  if (warns) warn_of_base(modal, residual);
  return true;
}

bool modal_run_linearize(ModalRun *modal, bool repeats, Error *error) {
  Run *run = &modal->run;
  Sweep *sweep = &run->simulation.sweep;
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *end = &sweep->state.clock;
  Path disk;
  Arithmetic arithmetic;
  LinearRunPlan plan = {modal->evolving ? end->step : stepping_known_steps(stepping), repeats,
                        .watch = &modal->watch};
  if (modal->evolving) {
    plan.sweep = sweep;
    plan.checkpoints = run_checkpoint_options(run, &run->folder.found.storage, &disk, &arithmetic);
  }
  json_set_count(run->summary.root, "steps", plan.steps);
  json_set_real(run->summary.root, "horizon",
                stepping->variable ? end->time - stepping->start_time
                                   : (double)plan.steps * stepping->dt);
  return linear_run_init(&modal->linear, &modal->base, plan, error);
}

bool modal_run_open(ModalRun *modal, Results results, Error *error) {
  return ledger_open(&modal->ledger, &modal->run, &modal->parts, results, error);
}

void modal_run_clear(ModalRun *modal, const char *const *keys) {
  modal->run.datasets.count = modal->base_datasets;
  for (; *keys; keys++) json_object_del(modal->run.summary.root, *keys);
}

void modal_run_add_field(ModalRun *modal, const char *family, int index, const char *part,
                         bool disturbs, const double *values) {
  Run *run = &modal->run;
  const Operators *operators = run->simulation.operators;
  const char *name = pool_format(&run->pool, "/modes/%s%d/%s", family, index + 1, part);
  if (!name) return;
  const double *spanwise =
      disturbs && modal->base.spanwise ? values + operators->whole.field_size : NULL;
  datasets_add(&run->datasets, (Dataset){name, DATASET_VELOCITY, values, 1, spanwise});
  for (const Field *field = operators->fields + 1;
       field < operators->fields + operators->field_count; field++)
    datasets_add(&run->datasets,
                 (Dataset){pool_format(&run->pool, "%s_%s", name, field->given->name),
                           DATASET_SCALAR, values + field->start, 1, NULL});
}

void modal_run_add_complex(ModalRun *modal, const char *family, int index, bool disturbs,
                           ComplexField field) {
  modal_run_add_field(modal, family, index, "real", disturbs, field.real);
  modal_run_add_field(modal, family, index, "imaginary", disturbs, field.imaginary);
}

bool modal_run_end(ModalRun *modal, bool succeeded, Error *error) {
  const Results *results = &modal->ledger.results;
  if (!succeeded) ledger_salvage(&modal->ledger, error);
  if (succeeded && results->collect) results->collect(results->context);
  if (modal->run.summary.started)
    summary_add_seconds(&modal->run.summary, "modes", clock_seconds() - modal->start_seconds);
  linear_run_free(&modal->linear);
  base_flow_free(&modal->base);
  return run_end(&modal->run, succeeded, error);
}
