#include "sem/linear/jacobian.h"

#include <math.h>

#include "base/vector.h"
#include "sem/operators/stiffness.h"
#include "sem/stepping/explicit_terms.h"
#include "sem/stepping/flow_rate.h"

Flow flow_without_subcycling(const Flow *flow) {
  Flow plain = *flow;
  plain.subcycling = NULL;
  plain.stepping = (Stepping){.order = flow->stepping.order,
                              .dt = flow->stepping.dt,
                              .start_time = flow->stepping.start_time};
  return plain;
}

FlowState jacobian_base(const Flow *flow, const double *values) {
  return (FlowState){.clock.time = flow->stepping.start_time,
                     .values = (double *)values,
                     .velocity = (double *)values};
}

// load -= (diffusivity (A + spanwise^2 B) + H) values, which is symmetric.
static void subtract_diffusion(const Flow *flow, const double *values, double *load) {
  const double spanwise = flow->operators->problem.spanwise;
  for (int i = 0; i < flow->operators->field_count; i++) {
    const Field *field = &flow->operators->fields[i];
    const FieldData *data = &flow->data->fields[i];
    const double *own = values + field->start;
    stiffness_add(&field->space, -data->diffusivity, own, load + field->start);
    if (spanwise != 0)
      space_add_weighed(&field->space, -data->diffusivity * spanwise * spanwise, own,
                        load + field->start);
    for (size_t node = 0; data->flux.rates && node < field->space.field_size; node++)
      load[field->start + node] -= field->space.mass[node] * data->flux.rates[node] * own[node];
  }
}

void jacobian_apply(const Flow *flow, const FlowState *base, bool transposed, const double *change,
                    double *load) {
  explicit_terms_linear(flow, base, transposed, change, load);
  subtract_diffusion(flow, change, load);
}

void jacobian_transpose_add(const Flow *flow, const FlowState *base, const double *adjoint,
                            double *load, const ShapeLoad *shape) {
  explicit_terms_transpose(flow, base, adjoint, load, shape);
  subtract_diffusion(flow, adjoint, load);
}

static bool correct(const Flow *flow, double *load, Multipliers *multipliers, double *rate,
                    Error *error) {
  double impulse = 0;
  operators_load_to_field(flow->operators, load, rate);
  if (!flow_project(flow, rate, error)) return false;
  flow_gradient_add(flow, -1, flow->work.potential, load);
  vector_add(flow->space->pressure_size, -1, flow->work.potential, multipliers->pressure);
  if (!flow_rate_project(flow, 0, rate, &impulse, error)) return false;
  flow_rate_add_pulse(flow, impulse, load);
  flow_rate_add_pressure(flow, impulse, multipliers->pressure);
  multipliers->force += impulse;
  return true;
}

// The pressure may balance nearly all of a load, so an iterative solve is repeated on what is left.
bool jacobian_balance(const Flow *flow, double *load, Multipliers *multipliers, double *rate,
                      Error *error) {
  flow_gradient_add(flow, 1, multipliers->pressure, load);
  flow_rate_add_uniform(flow, multipliers->force, load);
  return correct(flow, load, multipliers, rate, error) &&
         (flow->operators->solver->methods->exact || correct(flow, load, multipliers, rate, error));
}

bool jacobian_admit_change(const Flow *flow, double *change, Error *error) {
  double impulse = 0;
  operators_mask(flow->operators, change);
  return flow_project(flow, change, error) && flow_rate_project(flow, 0, change, &impulse, error);
}

bool jacobian_admit(const Flow *flow, double *values, Error *error) {
  double impulse = 0;
  operators_mask(flow->operators, values);
  for (int i = 0; i < flow->operators->field_count; i++)
    boundary_values_impose(&flow->data->fields[i].boundary,
                           values + flow->operators->fields[i].start);
  return flow_project_to(flow, values, (StepData){.inhomogeneous = true}, error) &&
         flow_rate_project(flow, flow->data->flow_rate, values, &impulse, error);
}

bool jacobian_rate(const Flow *flow, const double *values, Multipliers *multipliers, double *load,
                   double *rate, Error *error) {
  const FlowState state = jacobian_base(flow, values);
  if (!flow_data_update_sources(flow->data, values, state.clock.time, error)) return false;
  explicit_terms(flow, &state, load);
  subtract_diffusion(flow, values, load);
  for (int i = 0; i < flow->operators->field_count; i++)
    boundary_flux_add(&flow->data->fields[i].flux, load + flow->operators->fields[i].start);
  return jacobian_balance(flow, load, multipliers, rate, error);
}

double jacobian_slow_rate(const Flow *flow, const double *values) {
  const double length = pow(flow->space->volume, 1.0 / flow->space->mesh->dimension);
  return (space_rms(flow->space, values) + flow_viscosity(flow) / length) / length;
}
