// The terms f that a step extrapolates, with their derivative by the state and its transpose:
//
//   f = B source(q) - a filter's relaxation of q - C(u) q.
//
// Subcycling takes the convection out of them. The flow calls the first function, its tangent the
// second, and both adjoints the third. All arrays hold every field. Nothing here communicates.
#ifndef NEKADJ_SEM_STEPPING_EXPLICIT_TERMS_H
#define NEKADJ_SEM_STEPPING_EXPLICIT_TERMS_H

#include "sem/stepping/flow_solves.h"

// load = f, with the sources as flow_data_update has left them.
void explicit_terms(const Flow *flow, const FlowState *state, double *load);

// load = f's derivative at a state, applied to a change of its values.
void explicit_terms_tangent(const Flow *flow, const FlowState *state, const double *change,
                            double *load);

// load += the transpose of that derivative, applied to adjoint fields. A shape load, if there is
// one, gets the derivative of adjoint . f by the shape, but for that of the sources.
void explicit_terms_transpose(const Flow *flow, const FlowState *state, const double *adjoint,
                              double *load, const ShapeLoad *shape);

// load = that derivative, or its transpose, applied to fields.
void explicit_terms_linear(const Flow *flow, const FlowState *state, bool transposed,
                           const double *fields, double *load);

#endif
