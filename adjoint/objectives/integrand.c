#include "adjoint/objectives/integrand.h"

#include "base/vector.h"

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

bool integrand_create(const Flow *flow, const Goal *goal, Integrand **created, Error *error) {
  const IntegrandMethods *methods =
      goal->record.probe_count > 0 ? &PROBE_MISFIT : goal->type->methods;
  const Space *space = flow->space;
  Integrand *integrand = *created = pool_create_owner(space->mesh->comm, methods->size, error);
  if (!integrand) return false;
  integrand->methods = methods;
  integrand->flow = flow;
  integrand->goal = goal;
  if (!function_is_zero(&goal->weight))
    integrand->weight = pool_doubles(&integrand->pool, space->field_size);
  if (!function_is_zero(&goal->target))
    integrand->target = pool_doubles(&integrand->pool, space->field_size);
  bool reached = false;
  for (int i = 0; i < goal->control_count; i++)
    reached |= goal->controls[i].reaches & REACHES_OBJECTIVE;
  if (reached && goal->weight.differentiate)
    integrand->by_weight = pool_doubles(&integrand->pool, space->field_size);
  if (reached && goal->target.differentiate)
    integrand->by_target = pool_doubles(&integrand->pool, space->field_size);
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

bool integrand_revise(Integrand *integrand, Error *error) {
  return sample(integrand, false, error);
}

bool integrand_measure(Integrand *integrand, double *value, Error *error) {
  return sample(integrand, true, error) && integrand->methods->measure(integrand, value, error);
}

bool integrand_differentiate(Integrand *integrand, double factor, double *load, double *pressure,
                             Error *error) {
  return sample(integrand, true, error) &&
         integrand->methods->differentiate(integrand, factor, load, pressure, error);
}

bool integrand_slopes(Integrand *integrand, double *slopes, Error *error) {
  const Goal *goal = integrand->goal;
  const Space *space = integrand->flow->space;
  const double time = integrand->flow->state.clock.time;
  vector_zero(goal->control_count, slopes);
  if (!integrand->methods->differentiate_data) return true;
  IntegrandData by = {.weight = integrand->by_weight, .target = integrand->by_target};
  if (by.weight) vector_zero(space->field_size, by.weight);
  if (by.target) vector_zero(space->field_size, by.target);
  integrand->methods->differentiate_data(integrand, &by);
  const bool found =
      goal->shift_transpose(goal->context, &by.coefficients, slopes, error) &&
      (!by.weight ||
       space_sample_transpose(space, &goal->weight, time, by.weight, slopes, error)) &&
      (!by.target || space_sample_transpose(space, &goal->target, time, by.target, slopes, error));
  if (!error_agree(space->mesh->comm, found, error)) return false;
  mesh_sums(space->mesh, goal->control_count, slopes);
  return true;
}
