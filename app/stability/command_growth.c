// nekadj growth CASE.par
#include "adjoint/stability/growth.h"
#include "app/json.h"
#include "app/stability/modal_run.h"

// The largest growths tend to stand well apart from the rest.
enum { SPARE_VECTORS = 6 };

typedef struct {
  ModalRun modal;
  Growth growth;
} Study;

static bool collect(void *context) {
  Study *self = context;
  const Growth *growth = &self->growth;
  json_t *root = self->modal.run.summary.root;
  modal_run_clear(&self->modal, (const char *[]){"growths", "residuals", NULL});
  json_set_count(json_section(root, "applications"), "growth", *growth->arnoldi.applications);
  for (int i = 0; i < growth->found; i++) {
    const GrowthMode *mode = &growth->modes[i];
    if (i == 0) json_set_real(root, "growth", mode->growth);
    json_append(root, "growths", json_real(mode->growth));
    json_append(root, "residuals", json_real(mode->residual));
    modal_run_add_field(&self->modal, "growth", i, "initial", true, mode->initial);
    modal_run_add_field(&self->modal, "growth", i, "final", true, mode->final);
  }
  return growth->found > 0;
}

static bool search(Study *self, Error *error) {
  ModalRun *modal = &self->modal;
  const Growth *growth = &self->growth;
  if (!modal_run_take_base(modal, false, error) || !modal_run_linearize(modal, false, error) ||
      !growth_init(&self->growth, &modal->linear, modal->limits, &modal->parts, error) ||
      !modal_run_open(modal, (Results){collect, self}, error) || !growth_find(&self->growth, error))
    return false;
  log_line(modal->job.log, "mode %18s %9s", "energy growth", "residual");
  for (int i = 0; i < growth->found; i++)
    log_line(modal->job.log, "%4d %18.10e %9.1e", i + 1, growth->modes[i].growth,
             growth->modes[i].residual);
  return true;
}

// An evolving base may choose its own steps, and when to stop.
static bool accepts(ModalRun *modal, const Job *job, Error *error) {
  return modal_run_read(modal, job, SPARE_VECTORS, error) &&
         ((modal->evolving && stepping_known_steps(&job->settings->stepping) != 0) ||
          modal_run_require_steps(job, error));
}

bool command_growth(const Job *job, Error *error) {
  Study self = {0};
  ModalRun *modal = &self.modal;
  if (!error_agree(job->comm, accepts(modal, job, error), error)) return false;
  const Workspace workspace = {.velocities = GROWTH_FIELDS + ARNOLDI_OTHER_VECTORS +
                                             modal->limits.subspace + 2 * modal->limits.count,
                               .states = 2,
                               .tangents = 1,
                               .adjoints = 1};
  return modal_run_end(modal,
                       modal_run_begin(modal, workspace, error) &&
                           (modal->run.finished_earlier || search(&self, error)),
                       error);
}
