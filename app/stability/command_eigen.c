// nekadj eigen CASE.par
#include "app/json.h"
#include "app/stability/modal_run.h"
#include "lib/modes/eigen_analysis.h"

typedef struct {
  ModalRun run;
  EigenAnalysis analysis;
} Study;

static json_t *json_complex(double complex value) {
  return json_pack("[ff]", creal(value), cimag(value));
}

static void add_side(const Spectrum *spectrum, Side side, json_t *root) {
  const char *const *keys = EIGEN_NAMES[side].keys;
  json_set_count(json_section(root, "applications"), EIGEN_NAMES[side].family,
                 spectrum->progress.applications[side]);
  for (int i = 0; i < spectrum->progress.found[side]; i++) {
    const Eigenmode *mode = &spectrum->modes[side][i];
    json_append(root, keys[0], json_complex(mode->eigenvalue));
    json_append(root, keys[1], json_complex(spectrum_multiplier(spectrum, mode)));
    json_append(root, keys[2], json_real(mode->residual));
  }
}

static bool collect(void *context) {
  Study *self = context;
  Run *run = &self->run.run;
  const Spectrum *spectrum = &self->analysis.spectrum;
  for (Side side = SIDE_DIRECT; side < SIDES; side++)
    modal_run_clear(&self->run, EIGEN_NAMES[side].keys);
  for (Side side = SIDE_DIRECT; (int)side < spectrum->sides; side++)
    add_side(spectrum, side, run->summary.root);
  eigen_analysis_add_fields(&self->analysis, &run->datasets);
  return spectrum->progress.found[SIDE_DIRECT] > 0;
}

static bool search(Study *self, Error *error) {
  return modal_run_take_base(&self->run, true, error) &&
         modal_run_linearize(&self->run, true, error) &&
         eigen_analysis_prepare(&self->analysis, error) &&
         modal_run_open(&self->run, (Collector){collect, self}, error) &&
         eigen_analysis_find(&self->analysis, error);
}

bool command_eigen(const Job *job, Error *error) {
  Study self = {0};
  ModalRun *run = &self.run;
  modal_run_init(run, job, &self.analysis.modal);
  const bool read =
      eigen_analysis_read(&self.analysis, &run->settings, &run->settings.stepping, job->log, error);
  if (!error_agree(job->comm, read, error)) return false;
  const bool found = modal_run_begin(run, eigen_analysis_workspace(&self.analysis), error) &&
                     (run->run.finished_earlier || search(&self, error));
  eigen_analysis_free(&self.analysis);
  return modal_run_end(run, found, error);
}
