// nekadj growth CASE.par
#include "adjoint/stability/growth.h"
#include "app/commands/modal_run.h"
#include "app/json.h"

// The largest growths tend to stand well apart from the rest.
enum { SPARE_VECTORS = 6 };

static bool search(ModalRun *modal, Error *error) {
  GrowthMode modes[MAX_MODES];
  modal_run_announce(modal, "growth");
  if (!growth_find(&modal->frozen, modal->steps, &modal->options, &modal->run.pool, modes, error))
    return false;
  modal_run_conclude(modal);
  json_set_real(modal->run.summary.root, "growth", modes[0].growth);
  log_line(modal->job->log, "mode %18s %9s", "energy growth", "residual");
  for (int i = 0; i < modal->options.count; i++) {
    const GrowthMode *mode = &modes[i];
    log_line(modal->job->log, "%4d %18.10e %9.1e", i + 1, mode->growth, mode->residual);
    json_append(modal->run.summary.root, "growths", json_real(mode->growth));
    json_append(modal->run.summary.root, "residuals", json_real(mode->residual));
    if (!modal_run_add_field(modal, "growth", i, "initial", mode->initial, error) ||
        !modal_run_add_field(modal, "growth", i, "final", mode->final, error))
      return false;
  }
  return true;
}

bool command_growth(const Job *job, Error *error) {
  return modal_run(job, (ModalCommand){search, SPARE_VECTORS, .mode_fields = 2}, error);
}
