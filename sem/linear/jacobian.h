// The flow's equations without their time derivative, B du/dt = R(u) + D' p, and the Jacobian J of
// R. Steady flows, resolvents and the factored operator are built on them. R has all terms but the
// pressure's and that of a fixed flow rate, so the flow must not be subcycled. All arrays hold
// every field. Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_SEM_LINEAR_JACOBIAN_H
#define NEKADJ_SEM_LINEAR_JACOBIAN_H

#include "sem/stepping/flow.h"

// Not collective. A copy of a flow that takes fixed steps, with no subcycling.
Flow flow_without_subcycling(const Flow *flow);

// Not collective. A state that has only values, at the flow's start, to linearize about.
FlowState jacobian_base(const Flow *flow, const double *values);

// Not collective. load = J change; or with `transposed`, load = J' change.
void jacobian_apply(const Flow *flow, const FlowState *base, bool transposed, const double *change,
                    double *load);

// Not collective. load += J' adjoint. A shape load, if there is one, gets what explicit_terms.h
// says.
void jacobian_transpose_add(const Flow *flow, const FlowState *base, const double *adjoint,
                            double *load, const ShapeLoad *shape);

// The multipliers of the constraints: a pressure, and a uniform force that holds a flow rate.
typedef struct {
  double *pressure;
  double force;
} Multipliers;

// Finds the multipliers, starting from those that are given, with which a load drives only changes
// that the flow admits. Adds their part to the load, and gives that rate of change: a field.
bool jacobian_balance(const Flow *flow, double *load, Multipliers *multipliers, double *rate,
                      Error *error);

// Projects a change of the values onto those that the flow admits: zero where the boundary fixes
// them, with no divergence and, at a fixed flow rate, with no mean along its axis.
bool jacobian_admit_change(const Flow *flow, double *change, Error *error);

// Gives values those of the boundaries, and then the least change in L2 with which they have no
// divergence, and the fixed flow rate.
bool jacobian_admit(const Flow *flow, double *values, Error *error);

// Gives du/dt for such values, and updates their multipliers. `load` is scratch.
bool jacobian_rate(const Flow *flow, const double *values, Multipliers *multipliers, double *load,
                   double *rate, Error *error);

// The inverse of the time in which convection and diffusion cross the domain.
double jacobian_slow_rate(const Flow *flow, const double *values);

#endif
