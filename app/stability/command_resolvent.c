// nekadj resolvent CASE.par
#include "adjoint/stability/resolvent.h"
#include "app/json.h"
#include "app/stability/modal_run.h"
#include "io/case/case_value.h"
#include "lib/case/settings_steady.h"

enum { SPARE_VECTORS = 12 };

typedef struct {
  ModalRun run;
  Modal modal;
  ResolventPlan plan;
  Resolvent resolvent;
} Study;

static bool collect(void *context) {
  Study *self = context;
  const Resolvent *resolvent = &self->resolvent;
  Run *run = &self->run.run;
  json_t *root = run->summary.root;
  modal_run_clear(&self->run, (const char *[]){"frequencies", "gains", "residuals", NULL});
  json_set_count(json_section(root, "applications"), "resolvent", resolvent->progress.applications);
  for (int i = 0; i < resolvent->progress.found; i++) {
    const ResolventMode *mode = &resolvent->modes[i];
    json_append(root, "frequencies", json_real(self->plan.frequencies[i]));
    json_append(root, "gains", json_real(mode->gain));
    json_append(root, "residuals", json_real(mode->residual));
    modal_add_complex(&self->modal, &run->datasets, "forcing", i, true, mode->forcing);
    modal_add_complex(&self->modal, &run->datasets, "response", i, true, mode->response);
  }
  return resolvent->progress.found > 0;
}

static bool search(Study *self, Error *error) {
  Modal *modal = &self->modal;
  if (!modal_run_take_base(&self->run, false, error) ||
      !resolvent_init(&self->resolvent, &modal->base, self->plan, &modal->parts, error) ||
      !modal_run_open(&self->run, (Collector){collect, self}, error) ||
      !resolvent_find(&self->resolvent, error))
    return false;
  log_line(modal->log, "mode %14s %18s %9s", "frequency", "gain", "residual");
  for (int i = 0; i < self->plan.count; i++) {
    const ResolventMode *mode = &self->resolvent.modes[i];
    log_line(modal->log, "%4d %14.8g %18.10e %9.1e", i + 1, self->plan.frequencies[i], mode->gain,
             mode->residual);
  }
  return true;
}

static bool read_frequencies(Study *self, Pool *pool, Error *error) {
  const CaseValue *items = NULL;
  if (!case_value_list(case_value(self->modal.settings->file, "MODES", "frequencies"),
                       &self->plan.count, &items, error))
    return false;
  double *frequencies = pool_doubles(pool, self->plan.count);
  if (!frequencies) return pool_check(pool, error);
  self->plan.frequencies = frequencies;
  for (int i = 0; i < self->plan.count; i++)
    if (!case_value_number(items[i], &frequencies[i], error)) return false;
  return true;
}

static bool accepts(Study *self, const Job *job, Pool *pool, Error *error) {
  Modal *modal = &self->modal;
  const CaseFile *file = job->settings->file;
  modal_run_init(&self->run, job, modal);
  if (!modal_read(modal, &self->run.settings, job->log, SPARE_VECTORS, error)) return false;
  if (modal->evolving)
    return case_file_refuse(
        file, "MODES", "baseFlow", error,
        "the resolvent is that of a flow that stands still; use baseFlow = frozen");
  if (modal->limits.count > 1)
    log_line(job->log, "note: the resolvent gives one mode for each frequency, whatever the count");
  self->plan.limits = modal->limits;
  self->plan.limits.count = 1;
  self->plan.watch = &modal->watch;
  return read_frequencies(self, pool, error) &&
         settings_read_march(job->settings, &self->plan.march, error) &&
         settings_refuse_explicit_filter(job->settings, "the resolvent", error);
}

static bool study(Study *self, Error *error) {
  ModalRun *run = &self->run;
  const Workspace workspace = {.velocities =
                                   2 * (RESOLVENT_FIELDS + ARNOLDI_OTHER_VECTORS +
                                        self->modal.limits.subspace + 2 * self->plan.count),
                               .shifted_parts = 2,
                               .march = self->plan.march,
                               .advice = "take fewer frequencies, lower subspace in [MODES], or "
                                         "spread the ranks over more memory"};
  const bool found =
      modal_run_begin(run, workspace, error) && (run->run.finished_earlier || search(self, error));
  resolvent_free(&self->resolvent);
  return modal_run_end(run, found, error);
}

bool command_resolvent(const Job *job, Error *error) {
  Study self = {0};
  Pool pool = {0};
  const bool found =
      error_agree(job->comm, accepts(&self, job, &pool, error), error) && study(&self, error);
  pool_free(&pool);
  return found;
}
