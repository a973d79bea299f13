// The derivative of a run along a direction of a design's controls, by the tangent. It turns the
// direction into changes of the flow's data, and is the transpose of sensitivity.h. The library
// calls it. Everything here is collective.
#ifndef NEKADJ_ADJOINT_GRADIENT_DIRECTIONAL_H
#define NEKADJ_ADJOINT_GRADIENT_DIRECTIONAL_H

#include "adjoint/gradient/tangent_run.h"

// Refuses, by name, a control whose change the tangent cannot follow. Not collective.
bool directional_accepts(const Design *design, int control, Error *error);

// The direction has the shape of a change. Gives the objective's derivative, and leaves that of the
// final state in the run's tangent.
bool directional_follow(TangentRun *run, const double *direction, double *derivative, Error *error);

#endif
