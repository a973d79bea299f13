// The design variables, in which a search moves. A *point* has the shape of a change, as in
// adjoint/controls/design.h, and is that change except where a map spares the optimizer a
// constraint:
//
// - On a sphere, the initial field's part gives only the direction of its change.
// - A positive number's part, v, multiplies its value V by exp(v / V).
// - A signal's part is its whole values, so that all have the same bounds.
// - The shape's part pushes the movable boundaries, and the mesh follows smoothly.
//
// Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_DESIGN_VARIABLES_H
#define NEKADJ_ADJOINT_OPTIMIZE_DESIGN_VARIABLES_H

#include "adjoint/controls/design.h"
#include "adjoint/optimize/formulation.h"
#include "adjoint/optimize/smoother.h"

typedef struct {
  Design *design;
  const Range *of_values; // [control]: the formulation's bounds, or NULL
  Range *bounds;          // [control]: those of a point
  int sphere;             // the control that is on one, or -1
  double radius;          // of that
  Smoother *smoother;     // if the shape is a control
  double *given;          // [number]: the signals' values in the case
  double *change;         // of the last point that was applied
} DesignVariables;

// The design has no change yet. The variables live in the pool. Call variables_free whatever this
// returns.
bool variables_init(DesignVariables *variables, Pool *pool, Design *design,
                    const Formulation *formulation, Error *error);

void variables_free(DesignVariables *variables);

// Not collective. Gives the point of the case's own controls.
void variables_origin(const DesignVariables *variables, double *point);

// Gives the design the controls of a point.
bool variables_apply(const DesignVariables *variables, const double *point, Error *error);

// Turns the gradient by the change that was last applied into `factor` times that by its point, in
// place.
bool variables_pull_back(const DesignVariables *variables, const double *point, double factor,
                         double *gradient, Error *error);

// Takes out of a control's part what a search may not change.
bool variables_constrain(const DesignVariables *variables, int control, double *part, Error *error);

// How far a control's change moves as its part of the point does: along the sphere, if it is on
// one.
double variables_stretch(const DesignVariables *variables, int control, const double *point);

#endif
