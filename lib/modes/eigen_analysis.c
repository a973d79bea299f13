#include "lib/modes/eigen_analysis.h"

#include "adjoint/stability/polish.h"
#include "io/case/case_value.h"
#include "lib/case/case_simulation.h"
#include "lib/case/settings_steady.h"

enum { SPARE_VECTORS = 26 };

// A mode that changes by more than this in a step says more about the stepper than about the flow.
static const double LARGEST_CHANGE = 0.3;

const SideNames EIGEN_NAMES[SIDES] = {
    [SIDE_DIRECT] = {"direct", {"eigenvalues", "multipliers", "residuals"}},
    [SIDE_ADJOINT] = {"adjoint",
                      {"adjoint_eigenvalues", "adjoint_multipliers", "adjoint_residuals"}}};

// A period seldom is a whole number of steps, so these are shortened to end on it.
static void fit_steps(Stepping *stepping) {
  if (stepping->stop == STOP_AT_TIME)
    stepping->dt = stepping_span(stepping) / (double)stepping_known_steps(stepping);
}

bool eigen_analysis_read(EigenAnalysis *self, const Settings *settings, Stepping *stepping,
                         Log *log, Error *error) {
  Modal *modal = &self->modal;
  CaseFile *file = settings->file;
  if (!modal_require_steps(settings, "eigen", error) ||
      !modal_read(modal, settings, log, SPARE_VECTORS, error) ||
      !case_value_boolean(case_value(file, "MODES", "adjoint"), &self->with_adjoint, error) ||
      !case_value_boolean(case_value(file, "MODES", "sensitivity"), &self->with_sensitivity, error))
    return false;
  if (modal->evolving) fit_steps(stepping);
  if (modal->evolving && self->with_adjoint && self->with_sensitivity)
    log_line(log,
             "note: the wavemaker and the eigenvalue's gradients are of a frozen base flow alone");
  self->with_sensitivity &= self->with_adjoint && !modal->evolving;
  return !self->with_sensitivity || settings_read_march(settings, &self->march, error);
}

// The steady solves of the sensitivity have their basis in Arnoldi's.
Workspace eigen_analysis_workspace(const EigenAnalysis *self) {
  const KrylovLimits limits = self->modal.limits;
  const Settings *settings = self->modal.settings;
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

bool eigen_analysis_prepare(EigenAnalysis *self, Error *error) {
  Modal *modal = &self->modal;
  return spectrum_init(&self->spectrum, &modal->linear, modal->limits, self->with_adjoint,
                       &modal->parts, error) &&
         (!self->with_sensitivity || mode_sensitivities_init(&self->sensitivities, &self->spectrum,
                                                             self->march, &modal->parts, error));
}

static void print_mode(const EigenAnalysis *self, Side side, int index) {
  const Eigenmode *mode = &self->spectrum.modes[side][index];
  Log *log = self->modal.log;
  log_line(log, "%-7s %2d %18.10e %18.10e %14.8g %9.1e", EIGEN_NAMES[side].family, index + 1,
           creal(mode->eigenvalue), cimag(mode->eigenvalue),
           cabs(spectrum_multiplier(&self->spectrum, mode)), mode->residual);
  if (side == SIDE_DIRECT &&
      cabs(mode->eigenvalue) * self->modal.sweep->flow->stepping.dt > LARGEST_CHANGE)
    log_warning(log, "mode %d is too fast for the step, and may be spurious; lower dt", index + 1);
}

static void say_what_lacks(const EigenAnalysis *self, int index) {
  const SensitivityKind kind = self->sensitivities.modes[index].kind;
  Log *log = self->modal.log;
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

bool eigen_analysis_find(EigenAnalysis *self, Error *error) {
  const Modal *modal = &self->modal;
  if (!spectrum_find(&self->spectrum, error) ||
      (self->with_sensitivity && !mode_sensitivities_find(&self->sensitivities, error)))
    return false;
  log_line(modal->log, "%-10s %18s %18s %14s %9s", "mode", "growth rate", "frequency",
           "|multiplier|", "residual");
  for (int i = 0; i < modal->limits.count; i++)
    for (Side side = SIDE_DIRECT; (int)side < self->spectrum.sides; side++)
      print_mode(self, side, i);
  if (self->spectrum.progress.is_challenged)
    log_warning(modal->log,
                "another mode may be less stable, as its estimate had not settled when the "
                "iterations ran out; make the run longer, or raise subspace in [MODES]");
  for (int i = 0; i < self->sensitivities.found; i++) say_what_lacks(self, i);
  return true;
}

static void add_sensitivity(const EigenAnalysis *self, int index, Datasets *list) {
  const ModeSensitivity *mode = &self->sensitivities.modes[index];
  if (mode->kind == SENSITIVITY_UNPAIRED) return;
  datasets_add(list, (Dataset){pool_format(list->pool, "/modes/wavemaker%d", index + 1),
                               DATASET_SCALAR, mode->wavemaker, 1, NULL});
  modal_add_complex(&self->modal, list, "by_base", index, false, mode->by_base);
  if (mode->kind == SENSITIVITY_BY_FORCE)
    modal_add_complex(&self->modal, list, "by_force", index, false, mode->by_force);
}

void eigen_analysis_add_fields(const EigenAnalysis *self, Datasets *list) {
  const Spectrum *spectrum = &self->spectrum;
  for (Side side = SIDE_DIRECT; (int)side < spectrum->sides; side++)
    for (int i = 0; i < spectrum->progress.found[side]; i++)
      modal_add_complex(&self->modal, list, EIGEN_NAMES[side].family, i, true,
                        spectrum->modes[side][i].field);
  for (int i = 0; i < self->sensitivities.found; i++) add_sensitivity(self, i, list);
}

void eigen_analysis_free(EigenAnalysis *self) {
  mode_sensitivities_free(&self->sensitivities);
}
