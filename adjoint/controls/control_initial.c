// A field that is added to the initial values.
#include "adjoint/controls/sensitivity.h"
#include "adjoint/controls/volume_methods.h"
#include "base/vector.h"

static void apply(const double *part, FieldChange *change) {
  change->initial = part;
}

static void transpose(const Sensitivity *sensitivity, int control, double *part) {
  const Field *field = design_field(sensitivity->design, control);
  vector_copy(field->space.field_size, sensitivity->initial + field->start, part);
  control_volume_from_load(sensitivity->design, control, part);
}

static const FieldControlMethods METHODS = {.apply = apply,
                                            .transpose = transpose,
                                            .from_load = control_volume_from_load,
                                            .weights = control_volume_weights,
                                            .mask = control_volume_mask,
                                            .project = control_volume_project};

const ControlType INITIAL_CONTROL = {"initial", "velocity", REACHES_INITIAL, &METHODS,
                                     .projected_in_search = true};
const ControlType INITIAL_TEMPERATURE_CONTROL = {"initialTemperature", "temperature",
                                                 REACHES_INITIAL, .methods = &METHODS};
