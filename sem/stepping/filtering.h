// The two ways in which a step filters every field, each with its transpose. Both are linear, and
// so their own tangents. With K of sem/operators/filter.h:
//
// - A high-pass filter relaxation term (HPF-RT) is an explicit term, f -= weight K q.
// - The explicit filter of Fischer and Mullen ends the step, with q -= B^-1 K q.
//
// Each function does nothing unless the problem has its kind. All arrays hold every field.
#ifndef NEKADJ_SEM_STEPPING_FILTERING_H
#define NEKADJ_SEM_STEPPING_FILTERING_H

#include "sem/stepping/flow_solves.h"

// Not collective. Adds the relaxation term of the values to a load; the second, its transpose.
void filtering_relax(const Flow *flow, const double *values, double *load);
void filtering_relax_transpose(const Flow *flow, const double *adjoint, double *load);

// Not collective. Adds `factor` times this rank's part of the derivatives of adjoint . that term by
// the scalars' densities: [field]. `scratch` is a scalar's load.
void filtering_relax_by_density(const Flow *flow, double factor, const double *values,
                                const double *adjoint, double *scratch, double *by_density);

// Not collective. Adds its derivative by the mesh's shape. The explicit filter has none, since the
// elements that share a node agree on its change.
void filtering_relax_shape(const Flow *flow, const double *values, const double *adjoint,
                           const ShapeLoad *shape);

// Collective. Filters a state's values, boundary values included; the second applies the transpose
// to a load. Both use the flow's workspace.
void filtering_apply(const Flow *flow, FlowState *state);
void filtering_apply_transpose(const Flow *flow, double *load);

#endif
