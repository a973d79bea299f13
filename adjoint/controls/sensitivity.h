// The objective's derivatives by the data of a flow, which an adjoint gathers along its sweep, and
// the chain rule from them to the controls. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_ADJOINT_CONTROLS_SENSITIVITY_H
#define NEKADJ_ADJOINT_CONTROLS_SENSITIVITY_H

#include "adjoint/controls/design.h"
#include "sem/space/shape_load.h"

// Its arrays hold all fields. What no control reaches is NULL, and an adjoint need not find it.
struct Sensitivity {
  const Design *design;
  double *initial;     // a load
  double *source;      // a field: the derivative by a steady source, or zeros if none can change
  double *boundary;    // a load, where boundary values are given: likewise
  double *diffusivity; // [field]: this rank's part of a number
  double *density;     // [field]: likewise, by a scalar's density with its diffusivity held
  double *flow_rate;   // likewise, one number
  const ShapeLoad *shape;
  double *unsteady; // [number]: what each does through data that each step samples
  bool flux;        // sensitivity_add_flux is wanted
  bool solution;    // and it reads the solution
  double *slopes;   // [control]: scratch
  double *scratch;  // a field, which an adjoint may use and pass here
  double *weighed;  // a load: scratch
};

// Not collective. It lives in the parts' pool, and adds to them what it hands from step to step.
// Check the pool after.
Sensitivity sensitivity_plan(const Design *design, StateParts *parts);

// Adds `factor` times the derivative by the sources of a state, a field; or by the boundary values
// at a time, a load.
bool sensitivity_add_source(const Sensitivity *self, double factor, const double *field,
                            const FlowState *state, Error *error);
bool sensitivity_add_boundary(const Sensitivity *self, double factor, const double *load,
                              double time, Error *error);

// Adds `factor` times the derivatives by the boundaries' fluxes in the solve for a time, from the
// adjoint of its right side and from its solution.
bool sensitivity_add_flux(const Sensitivity *self, double factor, const double *adjoint,
                          const double *solution, double time, Error *error);

// Not collective. Adds the derivative by the diffusivities of one solve, from the adjoint of its
// right side, and the stiffness times its solution.
void sensitivity_add_diffusivity(const Sensitivity *self, const double *adjoint,
                                 const double *stress);

// Fills in a gradient, in the shape of a change. `slopes` are the objective's own: [number].
bool sensitivity_finish(const Sensitivity *self, const double *slopes, double *gradient,
                        Error *error);

#endif
