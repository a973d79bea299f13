// nu u' A u, with the weight inside A's integral; or the same of a scalar, with its diffusivity.
#include "adjoint/objectives/integrand.h"
#include "base/vector.h"
#include "sem/operators/stiffness.h"

static double diffusivity(const Integrand *integrand) {
  return integrand->flow->data->fields[integrand->goal->field].diffusivity;
}

static bool differentiate(Integrand *integrand, const FlowState *state, double factor, double *load,
                          double *pressure, Error *error) {
  (void)pressure;
  (void)error;
  const Field *field = integrand->field;
  stiffness_add_weighted(&field->space, 2 * factor * diffusivity(integrand), integrand->weight,
                         state->values + field->start, load + field->start);
  return true;
}

static bool measure(Integrand *integrand, const FlowState *state, double *value, Error *error) {
  const Field *field = integrand->field;
  double *load = integrand->flow->work.load;
  vector_zero(field->space.field_size, load + field->start);
  differentiate(integrand, state, 0.5, load, NULL, error);
  *value =
      mesh_sum(field->space.mesh, vector_dot(field->space.field_size, state->values + field->start,
                                             load + field->start));
  return true;
}

static void differentiate_data(Integrand *integrand, const FlowState *state, IntegrandData *by) {
  const Field *field = integrand->field;
  const size_t nodes = field->space.mesh->node_count;
  double *density = integrand->flow->work.load;
  vector_zero(nodes, density);
  stiffness_add_density(&field->space, 1, state->values + field->start, density);
  by->diffusivity += integrand->weight ? vector_dot(nodes, integrand->weight, density)
                                       : vector_sum(nodes, density);
  if (by->weight) vector_add(nodes, diffusivity(integrand), density, by->weight);
}

static const IntegrandMethods METHODS = {sizeof(Integrand), NULL, measure, differentiate,
                                         differentiate_data};

const ObjectiveType DISSIPATION = {"dissipation", TAKES_FIELD | TAKES_WEIGHT, .running = true,
                                   .methods = &METHODS};
