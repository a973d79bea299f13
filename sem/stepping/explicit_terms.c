#include "sem/stepping/explicit_terms.h"

#include "base/vector.h"
#include "sem/stepping/filtering.h"
#include "sem/stepping/reaction.h"

void explicit_terms(const Flow *flow, const FlowState *state, double *load) {
  flow_data_load_sources(flow->data, load);
  filtering_relax(flow, state->values, load);
  if (!flow->subcycling) convection_subtract(flow->operators->convection, state->values, load);
}

void explicit_terms_tangent(const Flow *flow, const FlowState *state, const double *change,
                            double *load) {
  vector_zero(flow->operators->whole.field_size, load);
  reaction_add_tangent(flow->data, state, change, load);
  filtering_relax(flow, change, load);
  if (!flow->subcycling)
    convection_derivative_subtract(flow->operators->convection, state->values, change, load);
}

void explicit_terms_transpose(const Flow *flow, const FlowState *state, const double *adjoint,
                              double *load, const ShapeLoad *shape) {
  reaction_add_transpose(flow->data, state, adjoint, load);
  filtering_relax_transpose(flow, adjoint, load);
  if (shape) filtering_relax_shape(flow, state->values, adjoint, shape);
  if (!flow->subcycling)
    convection_transpose_subtract(flow->operators->convection, state->values, adjoint, load, shape);
}

void explicit_terms_linear(const Flow *flow, const FlowState *state, bool transposed,
                           const double *fields, double *load) {
  if (transposed) {
    vector_zero(flow->operators->whole.field_size, load);
    explicit_terms_transpose(flow, state, fields, load, NULL);
  } else {
    explicit_terms_tangent(flow, state, fields, load);
  }
}
