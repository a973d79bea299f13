#include "app/commands/modal_run.h"

#include <inttypes.h>

#include "app/json.h"
#include "base/clock.h"
#include "io/case/case_value.h"
#include "lib/case/footprint.h"

enum { MAX_SUBSPACE = 2000, MAX_ITERATIONS = 1000000 };

static bool read_horizon(ModalRun *modal, Error *error) {
  const Stepping *stepping = &modal->job->settings->stepping;
  const CaseFile *file = modal->job->settings->file;
  const char *command = options_command_name(modal->job->options);
  if (stepping->variable)
    return case_file_refuse(file, "GENERAL", "variableDt", error,
                            "%s needs a fixed step: set variableDt = no", command);
  modal->steps = stepping_known_steps(stepping);
  return modal->steps > 0 ||
         case_file_refuse(file, "GENERAL", "stopAt", error,
                          "%s needs a run of a known length, and of one step at least: stop at "
                          "numSteps or at endTime",
                          command);
}

static bool read_options(CaseFile *file, int spare, KrylovOptions *options, Error *error) {
  const CaseValue tolerance = case_value(file, "MODES", "tolerance");
  int64_t count = 0, iterations = 0;
  if (!case_value_count(case_value(file, "MODES", "count"), 1, MAX_MODES, &count, error) ||
      !case_value_count(case_value(file, "MODES", "iterations"), 1, MAX_ITERATIONS, &iterations,
                        error) ||
      !case_value_positive(tolerance, &options->tolerance, error))
    return false;
  if (options->tolerance >= 1)
    return case_value_refuse(tolerance, error, "it is relative, and must be below 1");
  const CaseValue given = case_value(file, "MODES", "subspace");
  const int least = krylov_least_subspace((int)count);
  int64_t subspace = least + spare;
  if (given.text && !case_value_count(given, least, MAX_SUBSPACE, &subspace, error)) return false;
  options->count = (int)count;
  options->iterations = (int)iterations;
  options->subspace = (int)subspace;
  return true;
}

// Besides the vectors and the start among them: the states of the tangent and the adjoint, and
// three fields of scratch.
static Workspace workspace_of(ModalCommand command, const KrylovOptions *options) {
  const int vectors = options->subspace + KRYLOV_OTHER_VECTORS + 1;
  return (Workspace){
      .velocities = 3 + command.mode_fields * options->count + (command.whole_states ? 0 : vectors),
      .states = 2 + (command.whole_states ? vectors : 0),
      .tangents = 1,
      .adjoints = 1,
      .purpose = "the modes and their subspace",
      .advice = "lower count or subspace in [MODES], or spread the ranks over more memory"};
}

static void report(ModalRun *modal, double fraction) {
  progress_report(&modal->progress, fraction, "%" PRId64 " runs of %" PRId64 " steps",
                  modal->applications, modal->steps);
}

static void see_application(void *context) {
  ModalRun *modal = context;
  modal->applications++;
  report(modal, -1);
}

void modal_run_announce(ModalRun *modal, const char *name) {
  modal->progress = progress_start(modal->job->log, name, -1);
  modal->applications = 0;
}

void modal_run_conclude(ModalRun *modal) {
  report(modal, 1);
  json_set_count(json_section(modal->run.summary.root, "applications"), modal->progress.name,
                 modal->applications);
}

bool modal_run_add_field(ModalRun *modal, const char *family, int index, const char *part,
                         const double *values, Error *error) {
  Run *run = &modal->run;
  const char *name = pool_format(&run->pool, "/modes/%s%d/%s", family, index + 1, part);
  if (!pool_agree(&run->pool, modal->job->comm, error)) return false;
  const Operators *operators = run->simulation.operators;
  datasets_add(&run->datasets, (Dataset){name, DATASET_VELOCITY, values, 1});
  for (const Field *field = operators->fields + 1;
       field < operators->fields + operators->field_count; field++)
    datasets_add(&run->datasets,
                 (Dataset){pool_format(&run->pool, "%s_%s", name, field->given->name),
                           DATASET_SCALAR, values + field->start, 1});
  return true;
}

static bool study(ModalRun *modal, ModalCommand command, Error *error) {
  Run *run = &modal->run;
  const FlowState *base = &run->simulation.sweep.state;
  const Flow *flow = &run->simulation.flow;
  const double start = clock_seconds();
  json_set_count(run->summary.root, "steps", modal->steps);
  json_set_real(run->summary.root, "horizon", (double)modal->steps * flow->stepping.dt);
  datasets_add_fields(&run->datasets, FIELD_INITIAL, flow->operators, run->simulation.initial);
  if (!sweep_start(&run->simulation.sweep, run->simulation.initial, error)) return false;
  run->final_clock = base->clock;
  json_set_real(run->summary.root, "kinetic_energy", run->simulation.sweep.energy);
  const bool found = frozen_init(&modal->frozen, flow, base, error) && command.search(modal, error);
  frozen_free(&modal->frozen);
  json_set_real(json_section(run->summary.root, "seconds"), "modes", clock_seconds() - start);
  return found;
}

bool modal_run(const Job *job, ModalCommand command, Error *error) {
  Settings settings = *job->settings;
  settings.has_objective = settings.output.nek = settings.output.averages = false;
  settings.output.hdf5 = true;
  Job own_job = *job;
  own_job.settings = &settings;

  ModalRun modal = {.job = &own_job, .options = {.see = see_application, .context = &modal}};
  const bool accepted = read_horizon(&modal, error) &&
                        read_options(settings.file, command.spare_vectors, &modal.options, error);
  if (!error_agree(job->comm, accepted, error) ||
      !footprint_check(job->comm, &settings, workspace_of(command, &modal.options), error))
    return false;
  if (job->settings->output.nek) log_line(job->log, "note: modes are written in HDF5 alone");
  if (job->settings->output.averages || settings.output.vorticity || settings.output.q)
    log_line(job->log, "note: modes have no means and no derived fields");
  const bool found = run_begin(&modal.run, modal.job, error) &&
                     (modal.run.finished_earlier || study(&modal, command, error));
  return run_end(&modal.run, found, error);
}
