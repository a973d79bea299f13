#include "adjoint/integrand.h"

extern const ObjectiveType ENERGY, ENERGY_RATIO, DISSIPATION, TRACKING, FORCE;
extern const IntegrandMethods PROBE_MISFIT;

const ObjectiveType *const OBJECTIVE_TYPES[] = {&ENERGY,   &ENERGY_RATIO, &DISSIPATION,
                                                &TRACKING, &FORCE,        NULL};

static bool sample(const Integrand *integrand, bool unsteady, Error *error) {
  const Goal *goal = integrand->goal;
  const Flow *flow = integrand->flow;
  const double time = flow->state.clock.time;
  return (!integrand->weight || goal->weight.unsteady != unsteady ||
          space_sample(flow->space, &goal->weight, time, integrand->weight, error)) &&
         (!integrand->target || goal->target.unsteady != unsteady ||
          space_sample(flow->space, &goal->target, time, integrand->target, error));
}

bool integrand_create(const Flow *flow, const Goal *goal, const Coefficients *coefficients,
                      Integrand **created, Error *error) {
  const IntegrandMethods *methods =
      goal->record.probe_count > 0 ? &PROBE_MISFIT : goal->type->methods;
  const Space *space = flow->space;
  Integrand *integrand = *created = pool_create_owner(space->mesh->comm, methods->size, error);
  if (!integrand) return false;
  integrand->methods = methods;
  integrand->flow = flow;
  integrand->goal = goal;
  integrand->coefficients = *coefficients;
  if (goal->weight.evaluate)
    integrand->weight = pool_doubles(&integrand->pool, space->velocity_size);
  if (goal->target.evaluate)
    integrand->target = pool_doubles(&integrand->pool, space->velocity_size);
  if ((!methods->prepare || methods->prepare(integrand, error)) &&
      pool_agree(&integrand->pool, space->mesh->comm, error) && sample(integrand, false, error))
    return true;
  integrand_destroy(created);
  return false;
}

void integrand_destroy(Integrand **integrand) {
  if (*integrand) pool_free(&(*integrand)->pool);
  *integrand = NULL;
}

bool integrand_measure(Integrand *integrand, double *value, Error *error) {
  return sample(integrand, true, error) && integrand->methods->measure(integrand, value, error);
}

bool integrand_differentiate(Integrand *integrand, double factor, double *load, double *pressure,
                             Error *error) {
  return sample(integrand, true, error) &&
         integrand->methods->differentiate(integrand, factor, load, pressure, error);
}
