// The objective's derivatives by the data of a flow, gathered along a reverse sweep, and the chain
// rule from them to the controls. Everything here is collective.
#ifndef NEKADJ_ADJOINT_CONTROLS_SENSITIVITY_H
#define NEKADJ_ADJOINT_CONTROLS_SENSITIVITY_H

#include "adjoint/controls/design.h"

// What no control reaches is NULL, and an adjoint need not find it.
typedef struct {
  const Design *design;
  double *initial;   // a load
  double *force;     // a field: the derivative by a steady force
  double *boundary;  // a load, on the velocity boundaries: likewise
  double *viscosity; // this rank's part of a number
  double *unsteady;  // [control]: what a number does through functions of time
  double *slopes;    // [control]: scratch
  double *scratch;   // a field, which an adjoint may use and pass here
  double *weighed;   // a load: scratch
} Sensitivity;

// It lives in the pool, and adds what it hands from step to step to the parts. Check the pool
// after.
Sensitivity sensitivity_plan(const Design *design, Pool *pool, StateParts *parts);

// Adds `factor` times the derivative by the force at a time, a field; or by the boundary values, a
// load.
bool sensitivity_add_force(const Sensitivity *self, double factor, const double *field, double time,
                           Error *error);
bool sensitivity_add_boundary(const Sensitivity *self, double factor, const double *load,
                              double time, Error *error);

// Fills in a gradient, in the shape of a change. `slopes` are the objective's own.
bool sensitivity_finish(const Sensitivity *self, const double *slopes, double *gradient,
                        Error *error);

#endif
