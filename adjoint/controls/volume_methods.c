#include "adjoint/controls/volume_methods.h"

void control_volume_from_load(const Design *design, int control, double *part) {
  boundary_load_to_field(design_field(design, control)->boundary, part, part);
  design_rebase(design, control, part);
}

const double *control_volume_weights(const Design *design, int control) {
  (void)control;
  return design->mass;
}

void control_volume_mask(const Design *design, int control, double *part) {
  boundary_mask(design_field(design, control)->boundary, part);
}

bool control_volume_project(const Design *design, int control, double *part, Error *error) {
  return design->goal.controls[control].field != FIELD_VELOCITY ||
         flow_project(design->flow, part, error);
}
