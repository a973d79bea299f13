// The FieldControlMethods that the controls in the volume share. They are collective as those are.
#ifndef NEKADJ_ADJOINT_CONTROLS_VOLUME_METHODS_H
#define NEKADJ_ADJOINT_CONTROLS_VOLUME_METHODS_H

#include "adjoint/controls/design.h"

// The gradient on the free values, the L2 weights, their mask, and the projection of a velocity
// onto the divergence-free ones.
void control_volume_from_load(const Design *design, int control, double *part);
const double *control_volume_weights(const Design *design, int control);
void control_volume_mask(const Design *design, int control, double *part);
bool control_volume_project(const Design *design, int control, double *part, Error *error);

#endif
