// nekadj eigen CASE.par
#include "adjoint/stability/mode_sensitivity.h"
#include "adjoint/stability/polish.h"
#include "app/json.h"
#include "app/stability/modal_run.h"
#include "io/case/case_value.h"
#include "lib/case/settings_steady.h"

enum { SPARE_VECTORS = 26 };

// A mode that changes by more than this in a step says more about the stepper than about the flow.
static const double LARGEST_CHANGE = 0.3;

static const struct {
  const char *name, *keys[4];
} NAMES[SIDES] = {
    [SIDE_DIRECT] = {"direct", {"eigenvalues", "multipliers", "residuals"}},
    [SIDE_ADJOINT] = {"adjoint",
                      {"adjoint_eigenvalues", "adjoint_multipliers", "adjoint_residuals"}}};

typedef struct {
  ModalRun modal;
  bool with_adjoint, with_sensitivity;
  MarchSizes march;
  Spectrum spectrum;
  ModeSensitivities sensitivities;
} Study;

static json_t *json_complex(double complex value) {
  return json_pack("[ff]", creal(value), cimag(value));
}

static void add_side(Study *self, Side side) {
  const Spectrum *spectrum = &self->spectrum;
  json_t *root = self->modal.run.summary.root;
  const char *const *keys = NAMES[side].keys;
  json_set_count(json_section(root, "applications"), NAMES[side].name,
                 spectrum->progress.applications[side]);
  for (int i = 0; i < spectrum->progress.found[side]; i++) {
    const Eigenmode *mode = &spectrum->modes[side][i];
    json_append(root, keys[0], json_complex(mode->eigenvalue));
    json_append(root, keys[1], json_complex(spectrum_multiplier(spectrum, mode)));
    json_append(root, keys[2], json_real(mode->residual));
    modal_run_add_complex(&self->modal, NAMES[side].name, i, true, mode->field);
  }
}

static void add_sensitivity(ModalRun *modal, int index, const ModeSensitivity *mode) {
  Run *run = &modal->run;
  if (mode->kind == SENSITIVITY_UNPAIRED) return;
  datasets_add(&run->datasets, (Dataset){pool_format(&run->pool, "/modes/wavemaker%d", index + 1),
                                         DATASET_SCALAR, mode->wavemaker, 1, NULL});
  modal_run_add_complex(modal, "by_base", index, false, mode->by_base);
  if (mode->kind == SENSITIVITY_BY_FORCE)
    modal_run_add_complex(modal, "by_force", index, false, mode->by_force);
}

static bool collect(void *context) {
  Study *self = context;
  for (Side side = SIDE_DIRECT; side < SIDES; side++)
    modal_run_clear(&self->modal, NAMES[side].keys);
  for (Side side = SIDE_DIRECT; (int)side < self->spectrum.sides; side++) add_side(self, side);
  for (int i = 0; i < self->sensitivities.found; i++)
    add_sensitivity(&self->modal, i, &self->sensitivities.modes[i]);
  return self->spectrum.progress.found[SIDE_DIRECT] > 0;
}

static void print_mode(const Study *self, Side side, int index) {
  const Eigenmode *mode = &self->spectrum.modes[side][index];
  Log *log = self->modal.job.log;
  log_line(log, "%-7s %2d %18.10e %18.10e %14.8g %9.1e", NAMES[side].name, index + 1,
           creal(mode->eigenvalue), cimag(mode->eigenvalue),
           cabs(spectrum_multiplier(&self->spectrum, mode)), mode->residual);
  if (side == SIDE_DIRECT &&
      cabs(mode->eigenvalue) * self->modal.settings.stepping.dt > LARGEST_CHANGE)
    log_warning(log, "mode %d is too fast for the step, and may be spurious; lower dt", index + 1);
}

static void say_what_lacks(const Study *self, int index) {
  const SensitivityKind kind = self->sensitivities.modes[index].kind;
  Log *log = self->modal.job.log;
  if (kind == SENSITIVITY_UNPAIRED)
    log_line(log,
             "note: mode %d has no wavemaker and no gradients, as adjoint mode %d does not pair "
             "with it; its eigenvalue may be a multiple one",
             index + 1, index + 1);
  if (kind == SENSITIVITY_BY_BASE)
    log_line(
        log, "note: mode %d has no gradient by a steady force, as %s", index + 1,
        self->sensitivities.solver
            ? "the base flow's steady response could not be solved for; it may have a neutral mode"
            : "the explicit filter allows no steady solve");
}

static bool search(Study *self, Error *error) {
  ModalRun *modal = &self->modal;
  if (!modal_run_take_base(modal, true, error) || !modal_run_linearize(modal, true, error) ||
      !spectrum_init(&self->spectrum, &modal->linear, modal->limits, self->with_adjoint,
                     &modal->parts, error) ||
      (self->with_sensitivity && !mode_sensitivities_init(&self->sensitivities, &self->spectrum,
                                                          self->march, &modal->parts, error)) ||
      !modal_run_open(modal, (Results){collect, self}, error) ||
      !spectrum_find(&self->spectrum, error) ||
      (self->with_sensitivity && !mode_sensitivities_find(&self->sensitivities, error)))
    return false;
  log_line(modal->job.log, "%-10s %18s %18s %14s %9s", "mode", "growth rate", "frequency",
           "|multiplier|", "residual");
  for (int i = 0; i < modal->limits.count; i++)
    for (Side side = SIDE_DIRECT; (int)side < self->spectrum.sides; side++)
      print_mode(self, side, i);
  if (self->spectrum.progress.is_challenged)
    log_warning(modal->job.log,
                "another mode may be less stable, as its estimate had not settled when the "
                "iterations ran out; make the run longer, or raise subspace in [MODES]");
  for (int i = 0; i < self->sensitivities.found; i++) say_what_lacks(self, i);
  return true;
}

// A period seldom is a whole number of steps, so these are shortened to end on it.
static void fit_steps(Stepping *stepping) {
  if (stepping->stop == STOP_AT_TIME)
    stepping->dt = stepping_span(stepping) / (double)stepping_known_steps(stepping);
}

static bool accepts(Study *self, const Job *job, Error *error) {
  ModalRun *modal = &self->modal;
  CaseFile *file = job->settings->file;
  if (!modal_run_require_steps(job, error) || !modal_run_read(modal, job, SPARE_VECTORS, error) ||
      !case_value_boolean(case_value(file, "MODES", "adjoint"), &self->with_adjoint, error) ||
      !case_value_boolean(case_value(file, "MODES", "sensitivity"), &self->with_sensitivity, error))
    return false;
  if (modal->evolving) fit_steps(&modal->settings.stepping);
  if (modal->evolving && self->with_adjoint && self->with_sensitivity)
    log_line(job->log,
             "note: the wavemaker and the eigenvalue's gradients are of a frozen base flow alone");
  self->with_sensitivity &= self->with_adjoint && !modal->evolving;
  return !self->with_sensitivity || settings_read_march(job->settings, &self->march, error);
}

// The steady solves of the sensitivity have their basis in Arnoldi's.
static Workspace workspace_of(const Study *self) {
  const KrylovLimits limits = self->modal.limits;
  const Settings *settings = &self->modal.settings;
  const bool polishes = settings->dimension == 2 && !self->modal.evolving;
  Workspace workspace = {.velocities =
                             SPECTRUM_FIELDS + 2 * (1 + self->with_adjoint) * limits.count,
                         .states = 2 + SPECTRUM_VECTORS + ARNOLDI_OTHER_VECTORS + limits.subspace +
                                   polishes * POLISH_VECTORS,
                         .tangents = 1,
                         .adjoints = 1,
                         .factors = polishes,
                         .shifted_parts = 2 * self->with_sensitivity};
  if (polishes) workspace.velocities += POLISH_FIELDS;
  if (polishes && survey_is_worthwhile(simulation_points(settings)))
    workspace.velocities += survey_field_count(limits.count);
  if (self->with_sensitivity)
    workspace.velocities += SENSITIVITY_FIELDS + SENSITIVITY_MODE_FIELDS * limits.count;
  return workspace;
}

bool command_eigen(const Job *job, Error *error) {
  Study self = {0};
  ModalRun *modal = &self.modal;
  if (!error_agree(job->comm, accepts(&self, job, error), error)) return false;
  const bool found = modal_run_begin(modal, workspace_of(&self), error) &&
                     (modal->run.finished_earlier || search(&self, error));
  mode_sensitivities_free(&self.sensitivities);
  return modal_run_end(modal, found, error);
}
