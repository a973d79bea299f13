// nu u' A u, with the weight inside A's integral.
#include "adjoint/objectives/integrand.h"
#include "base/vector.h"
#include "sem/operators/stiffness.h"

static bool differentiate(Integrand *integrand, const FlowState *state, double factor, double *load,
                          double *pressure, Error *error) {
  (void)pressure;
  (void)error;
  const Flow *flow = integrand->flow;
  stiffness_add_weighted(flow->space, 2 * factor * flow_viscosity(flow), integrand->weight,
                         state->velocity, load);
  return true;
}

static bool measure(Integrand *integrand, const FlowState *state, double *value, Error *error) {
  const Flow *flow = integrand->flow;
  const size_t size = flow->space->field_size;
  vector_zero(size, flow->work.load);
  differentiate(integrand, state, 0.5, flow->work.load, NULL, error);
  *value = mesh_sum(flow->space->mesh, vector_dot(size, state->velocity, flow->work.load));
  return true;
}

static void differentiate_data(Integrand *integrand, const FlowState *state, IntegrandData *by) {
  const Flow *flow = integrand->flow;
  const size_t nodes = flow->space->mesh->node_count;
  double *density = flow->work.load;
  vector_zero(nodes, density);
  stiffness_add_density(flow->space, 1, state->velocity, density);
  by->viscosity += integrand->weight ? vector_dot(nodes, integrand->weight, density)
                                     : vector_sum(nodes, density);
  if (by->weight) vector_add(nodes, flow_viscosity(flow), density, by->weight);
}

static const IntegrandMethods METHODS = {sizeof(Integrand), NULL, measure, differentiate,
                                         differentiate_data};

const ObjectiveType DISSIPATION = {"dissipation", TAKES_WEIGHT, .running = true,
                                   .methods = &METHODS};
