// A steady field that is added to a source. The velocity's is its force.
#include "adjoint/controls/sensitivity.h"
#include "adjoint/controls/volume_methods.h"
#include "base/vector.h"

static void apply(const double *part, FieldChange *change) {
  change->source = part;
}

static void transpose(const Sensitivity *sensitivity, int control, double *part) {
  const Design *design = sensitivity->design;
  const Field *field = design_field(design, control);
  const FieldData *data = &design->flow->data->fields[design->goal.controls[control].field];
  vector_copy(field->space.field_size, sensitivity->source + field->start, part);
  vector_scale(field->space.field_size, data->source_factor, part);
  design_rebase(design, control, part);
}

static const FieldControlMethods METHODS = {.apply = apply,
                                            .transpose = transpose,
                                            .from_load = control_volume_from_load,
                                            .weights = control_volume_weights,
                                            .mask = control_volume_mask,
                                            .project = control_volume_project};

// In a search a force keeps its potential part, which the pressure feels.
const ControlType FORCE_CONTROL = {"force", "velocity", REACHES_SOURCE, &METHODS, .rate = true};
const ControlType SOURCE_CONTROL = {"source", "temperature", REACHES_SOURCE, &METHODS,
                                    .rate = true};
