// nu u' A u, with the weight inside A's integral.
#include "adjoint/integrand.h"
#include "base/vector.h"
#include "sem/stiffness.h"

static bool differentiate(Integrand *integrand, double factor, double *load, double *pressure,
                          Error *error) {
  (void)pressure;
  (void)error;
  const Flow *flow = integrand->flow;
  stiffness_add_weighted(flow->space, 2 * factor * integrand->coefficients.viscosity,
                         integrand->weight, flow->state.velocity, load);
  return true;
}

static bool measure(Integrand *integrand, double *value, Error *error) {
  const Flow *flow = integrand->flow;
  const size_t size = flow->space->velocity_size;
  vector_zero(size, flow->load);
  differentiate(integrand, 0.5, flow->load, NULL, error);
  *value = mesh_sum(flow->space->mesh, vector_dot(size, flow->state.velocity, flow->load));
  return true;
}

static const IntegrandMethods METHODS = {sizeof(Integrand), NULL, measure, differentiate};

const ObjectiveType DISSIPATION = {"dissipation", TAKES_WEIGHT, .running = true,
                                   .methods = &METHODS};
