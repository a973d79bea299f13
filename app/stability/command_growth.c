// nekadj growth CASE.par
#include "app/json.h"
#include "app/stability/modal_run.h"
#include "lib/modes/growth_analysis.h"

typedef struct {
  ModalRun run;
  GrowthAnalysis analysis;
} Study;

static bool collect(void *context) {
  Study *self = context;
  const Growth *growth = &self->analysis.growth;
  json_t *root = self->run.run.summary.root;
  modal_run_clear(&self->run, (const char *[]){"growths", "residuals", NULL});
  json_set_count(json_section(root, "applications"), "growth", *growth->arnoldi.applications);
  for (int i = 0; i < growth->found; i++) {
    const GrowthMode *mode = &growth->modes[i];
    if (i == 0) json_set_real(root, "growth", mode->growth);
    json_append(root, "growths", json_real(mode->growth));
    json_append(root, "residuals", json_real(mode->residual));
  }
  growth_analysis_add_fields(&self->analysis, &self->run.run.datasets);
  return growth->found > 0;
}

static bool search(Study *self, Error *error) {
  return modal_run_take_base(&self->run, false, error) &&
         modal_run_linearize(&self->run, false, error) &&
         growth_analysis_prepare(&self->analysis, error) &&
         modal_run_open(&self->run, (Collector){collect, self}, error) &&
         growth_analysis_find(&self->analysis, error);
}

bool command_growth(const Job *job, Error *error) {
  Study self = {0};
  ModalRun *run = &self.run;
  modal_run_init(run, job, &self.analysis.modal);
  if (!error_agree(job->comm, growth_analysis_read(&self.analysis, &run->settings, job->log, error),
                   error))
    return false;
  const bool found = modal_run_begin(run, growth_analysis_workspace(&self.analysis), error) &&
                     (run->run.finished_earlier || search(&self, error));
  return modal_run_end(run, found, error);
}
