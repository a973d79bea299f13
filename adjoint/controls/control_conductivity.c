// A number that is added to a conductivity. The velocity's is its dynamic viscosity.
#include "adjoint/controls/control.h"

static double *conductivity(const Control *control, Coefficients *coefficients) {
  return &coefficients->materials[control->field].conductivity;
}

const ControlType VISCOSITY_CONTROL = {"viscosity", "velocity", REACHES_DIFFUSIVITY,
                                       .coefficient = conductivity, .positive = true};
const ControlType CONDUCTIVITY_CONTROL = {"conductivity", "temperature", REACHES_DIFFUSIVITY,
                                          .coefficient = conductivity, .positive = true};
