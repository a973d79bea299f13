// The fluid's force on a boundary, along a direction.
#include "adjoint/integrand.h"
#include "sem/surface.h"

typedef struct {
  Integrand integrand;
  Gauge gauge;
} Force;

static bool prepare(Integrand *integrand, Error *error) {
  (void)error;
  ((Force *)integrand)->gauge =
      surface_force(&integrand->pool, integrand->flow->space, integrand->goal->boundary,
                    integrand->coefficients.direction);
  return true;
}

static bool measure(Integrand *integrand, double *value, Error *error) {
  (void)error;
  const Gauge *gauge = &((Force *)integrand)->gauge;
  const Flow *flow = integrand->flow;
  const double part = integrand->coefficients.viscosity *
                          gauge_read_velocity(gauge, flow->space, flow->state.velocity) +
                      gauge_read_pressure(gauge, flow->space, flow->state.pressure);
  *value = integrand->coefficients.density * mesh_sum(flow->space->mesh, part);
  return true;
}

static bool differentiate(Integrand *integrand, double factor, double *load, double *pressure,
                          Error *error) {
  (void)error;
  const Gauge *gauge = &((Force *)integrand)->gauge;
  factor *= integrand->coefficients.density;
  gauge_add_to_load(gauge, integrand->flow->space, factor * integrand->coefficients.viscosity,
                    load);
  gauge_add_to_pressure(gauge, integrand->flow->space, factor, pressure);
  return true;
}

static const IntegrandMethods METHODS = {sizeof(Force), prepare, measure, differentiate};

const ObjectiveType FORCE = {"force", TAKES_BOUNDARY, .running = true, .mean = true,
                             .methods = &METHODS};
