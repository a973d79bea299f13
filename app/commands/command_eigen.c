// nekadj eigen CASE.par
#include "adjoint/stability/spectrum.h"
#include "app/commands/modal_run.h"
#include "app/json.h"

enum { SPARE_VECTORS = 26, SIDES = 2 };

// A mode that changes by more than this in a step says more about the stepper than about the flow.
static const double LARGEST_CHANGE = 0.3;

static const struct {
  const char *name, *eigenvalues, *residuals;
} NAMES[SIDES] = {[SPECTRUM_DIRECT] = {"direct", "eigenvalues", "residuals"},
                  [SPECTRUM_ADJOINT] = {"adjoint", "adjoint_eigenvalues", "adjoint_residuals"}};

static bool add_mode(ModalRun *modal, SpectrumSide side, int index, const Eigenmode *mode,
                     Error *error) {
  const char *name = NAMES[side].name;
  const double rate = creal(mode->eigenvalue), frequency = cimag(mode->eigenvalue);
  log_line(modal->job->log, "%-7s %2d %18.10e %18.10e %9.1e", name, index + 1, rate, frequency,
           mode->residual);
  if (side == SPECTRUM_DIRECT &&
      cabs(mode->eigenvalue) * modal->job->settings->stepping.dt > LARGEST_CHANGE)
    log_warning(modal->job->log, "mode %d is too fast for the step, and may be spurious; lower dt",
                index + 1);
  json_append(modal->run.summary.root, NAMES[side].eigenvalues, json_pack("[ff]", rate, frequency));
  json_append(modal->run.summary.root, NAMES[side].residuals, json_real(mode->residual));
  return modal_run_add_field(modal, name, index, "real", mode->real, error) &&
         modal_run_add_field(modal, name, index, "imaginary", mode->imaginary, error);
}

static bool search(ModalRun *modal, Error *error) {
  Eigenmode modes[SIDES][MAX_MODES];
  for (SpectrumSide side = SPECTRUM_DIRECT; side <= SPECTRUM_ADJOINT; side++) {
    modal_run_announce(modal, NAMES[side].name);
    if (!spectrum_find(&modal->frozen, side, modal->steps, &modal->options, &modal->run.pool,
                       modes[side], error))
      return error_prefix(error, "the %s problem: ", NAMES[side].name);
    modal_run_conclude(modal);
  }
  log_line(modal->job->log, "%-10s %18s %18s %9s", "mode", "growth rate", "frequency", "residual");
  for (int i = 0; i < modal->options.count; i++)
    for (SpectrumSide side = SPECTRUM_DIRECT; side <= SPECTRUM_ADJOINT; side++)
      if (!add_mode(modal, side, i, &modes[side][i], error)) return false;
  return true;
}

bool command_eigen(const Job *job, Error *error) {
  const ModalCommand command = {search, SPARE_VECTORS, .whole_states = true,
                                .mode_fields = 2 * SIDES};
  return modal_run(job, command, error);
}
