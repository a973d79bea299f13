#include "lib/modes/growth_analysis.h"

// The largest growths tend to stand well apart from the rest.
enum { SPARE_VECTORS = 6 };

// An evolving base may choose its own steps, and when to stop.
bool growth_analysis_read(GrowthAnalysis *self, const Settings *settings, Log *log, Error *error) {
  return modal_read(&self->modal, settings, log, SPARE_VECTORS, error) &&
         ((self->modal.evolving && stepping_known_steps(&settings->stepping) != 0) ||
          modal_require_steps(settings, "growth", error));
}

Workspace growth_analysis_workspace(const GrowthAnalysis *self) {
  const KrylovLimits limits = self->modal.limits;
  return (Workspace){.velocities =
                         GROWTH_FIELDS + ARNOLDI_OTHER_VECTORS + limits.subspace + 2 * limits.count,
                     .states = 2,
                     .tangents = 1,
                     .adjoints = 1};
}

bool growth_analysis_prepare(GrowthAnalysis *self, Error *error) {
  Modal *modal = &self->modal;
  return growth_init(&self->growth, &modal->linear, modal->limits, &modal->parts, error);
}

bool growth_analysis_find(GrowthAnalysis *self, Error *error) {
  const Growth *growth = &self->growth;
  if (!growth_find(&self->growth, error)) return false;
  log_line(self->modal.log, "mode %18s %9s", "energy growth", "residual");
  for (int i = 0; i < growth->found; i++)
    log_line(self->modal.log, "%4d %18.10e %9.1e", i + 1, growth->modes[i].growth,
             growth->modes[i].residual);
  return true;
}

void growth_analysis_add_fields(const GrowthAnalysis *self, Datasets *list) {
  for (int i = 0; i < self->growth.found; i++) {
    const GrowthMode *mode = &self->growth.modes[i];
    modal_add_field(&self->modal, list, "growth", i, "initial", true, mode->initial);
    modal_add_field(&self->modal, list, "growth", i, "final", true, mode->final);
  }
}
