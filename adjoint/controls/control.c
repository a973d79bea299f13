#include "adjoint/controls/control.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"

#define TYPES(ENTRY)                                                                               \
  ENTRY(INITIAL_CONTROL)                                                                           \
  ENTRY(FORCE_CONTROL)                                                                             \
  ENTRY(BOUNDARY_CONTROL)                                                                          \
  ENTRY(VISCOSITY_CONTROL)                                                                         \
  ENTRY(INITIAL_TEMPERATURE_CONTROL)                                                               \
  ENTRY(SOURCE_CONTROL) ENTRY(CONDUCTIVITY_CONTROL) ENTRY(SHAPE_CONTROL)
#define DECLARE(name) extern const ControlType name;
#define ADDRESS(name) &(name),
TYPES(DECLARE)
const ControlType *const CONTROL_TYPES[] = {TYPES(ADDRESS) NULL};

// A goal's parametrization does all their work.
const ControlType PARAMETER_CONTROL = {.name = "parameter"}, SIGNAL_CONTROL = {.name = "signal"};

bool control_init(Control *control, const ControlType *type, const Problem *problem) {
  for (int i = 0; i < problem_field_count(problem); i++) {
    if (strcmp(problem_field(problem, i)->name, type->field) != 0) continue;
    *control = (Control){type, type->name, i, type->reaches, 0, NULL};
    Coefficients given = {0};
    given.materials[i] = problem_field(problem, i)->material;
    if (type->coefficient) control->value = *type->coefficient(control, &given);
    return true;
  }
  return false;
}

double control_given_norm(const Control *control) {
  const Signal *signal = control->signal;
  return signal ? sqrt(vector_dot(signal->knots.count, signal->values, signal->values))
                : fabs(control->value);
}
