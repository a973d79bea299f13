#include "adjoint/objectives/integrand.h"

#include "base/vector.h"

#define TYPES(ENTRY)                                                                               \
  ENTRY(ENERGY) ENTRY(ENERGY_RATIO) ENTRY(DISSIPATION) ENTRY(TRACKING) ENTRY(FORCE)
#define DECLARE(name) extern const ObjectiveType name;
#define ADDRESS(name) &(name),
TYPES(DECLARE)
const ObjectiveType *const OBJECTIVE_TYPES[] = {TYPES(ADDRESS) NULL};

extern const IntegrandMethods PROBE_MISFIT;

// Samples the unsteady functions at a state's time, or without one the steady functions.
static bool sample(const Integrand *integrand, const FlowState *state, Error *error) {
  const Goal *goal = integrand->goal;
  const Flow *flow = integrand->flow;
  const bool unsteady = state != NULL;
  const double time = state ? state->clock.time : flow->stepping.start_time;
  return (!integrand->weight || goal->weight.unsteady != unsteady ||
          space_sample(&integrand->field->space, &goal->weight, time, integrand->weight, error)) &&
         (!integrand->target || goal->target.unsteady != unsteady ||
          space_sample(&integrand->field->space, &goal->target, time, integrand->target, error));
}

bool integrand_create(const Design *design, Integrand **created, Error *error) {
  const Flow *flow = design->flow;
  const Goal *goal = &design->goal;
  const IntegrandMethods *methods =
      goal->record.probe_count > 0 ? &PROBE_MISFIT : goal->type->methods;
  const Field *field = &flow->operators->fields[goal->field];
  const Space *space = &field->space;
  Integrand *integrand = *created = pool_create_owner(space->mesh->comm, methods->size, error);
  if (!integrand) return false;
  integrand->methods = methods;
  integrand->design = design;
  integrand->flow = flow;
  integrand->goal = goal;
  integrand->field = field;
  if (!function_is_zero(&goal->weight))
    integrand->weight = pool_doubles(&integrand->pool, space->field_size);
  if (!function_is_zero(&goal->target))
    integrand->target = pool_doubles(&integrand->pool, space->field_size);
  bool reached = false;
  for (int i = 0; i < goal->control_count; i++)
    reached |= goal->controls[i].reaches & REACHES_OBJECTIVE;
  if (reached && function_is_differentiable(&goal->weight))
    integrand->by_weight = pool_doubles(&integrand->pool, space->field_size);
  if (reached && function_is_differentiable(&goal->target))
    integrand->by_target = pool_doubles(&integrand->pool, space->field_size);
  if ((!methods->prepare || methods->prepare(integrand, error)) &&
      pool_agree(&integrand->pool, space->mesh->comm, error) && sample(integrand, NULL, error))
    return true;
  integrand_destroy(created);
  return false;
}

void integrand_destroy(Integrand **integrand) {
  if (*integrand) pool_free(&(*integrand)->pool);
  *integrand = NULL;
}

bool integrand_revise(Integrand *integrand, Error *error) {
  return sample(integrand, NULL, error);
}

bool integrand_measure(Integrand *integrand, const FlowState *state, double *value, Error *error) {
  return sample(integrand, state, error) &&
         integrand->methods->measure(integrand, state, value, error);
}

bool integrand_differentiate(Integrand *integrand, const FlowState *state, double factor,
                             double *load, double *pressure, Error *error) {
  return sample(integrand, state, error) &&
         integrand->methods->differentiate(integrand, state, factor, load, pressure, error);
}

bool integrand_slopes(Integrand *integrand, const FlowState *state, double *slopes, Error *error) {
  const Goal *goal = integrand->goal;
  const Space *space = &integrand->field->space;
  const double time = state->clock.time;
  vector_zero(goal->control_count, slopes);
  if (!integrand->methods->differentiate_data) return true;
  IntegrandData by = {.weight = integrand->by_weight, .target = integrand->by_target};
  if (by.weight) vector_zero(space->field_size, by.weight);
  if (by.target) vector_zero(space->field_size, by.target);
  integrand->methods->differentiate_data(integrand, state, &by);
  design_weigh_diffusivity(integrand->design, goal->field, by.diffusivity, &by.coefficients);
  const bool found =
      design_shift_transpose(integrand->design, &by.coefficients, slopes, error) &&
      (!by.weight ||
       space_sample_transpose(space, &goal->weight, time, by.weight, slopes, error)) &&
      (!by.target || space_sample_transpose(space, &goal->target, time, by.target, slopes, error));
  if (!error_agree(space->mesh->comm, found, error)) return false;
  mesh_sums(space->mesh, goal->control_count, slopes);
  return true;
}
