// The fluid's force on a boundary, along a direction d: the integral of
// density d . (p n - nu (grad u + grad u') n).
#include <math.h>

#include "adjoint/objectives/integrand.h"
#include "base/vector.h"

// The function's own numbers.
enum { BY_DIRECTION = 0, BY_VISCOSITY = 3, BY_DENSITY, NUMBERS };

typedef struct {
  Integrand integrand;
  bool reads[COLUMN_FIELDS + 4 * 3];
  Integral *integral;
  Integral *size; // of a named term
} Force;

static int dimension_of(const Integrand *integrand) {
  return integrand->flow->space->mesh->dimension;
}

static void read_normal(const Integrand *integrand, PointColumns at, size_t i, double normal[3]) {
  for (int k = 0; k < dimension_of(integrand); k++) normal[k] = at.columns[COLUMN_NORMAL + k][i];
}

// Component k of (grad u + grad u') v, at a point.
static double strain_times(const Integrand *integrand, PointColumns at, size_t i, int k,
                           const double v[3]) {
  double sum = 0;
  for (int l = 0; l < dimension_of(integrand); l++)
    sum += (at.columns[column_of_slope(k, l)][i] + at.columns[column_of_slope(l, k)][i]) * v[l];
  return sum;
}

// Component k of (p - nu (grad u + grad u')) v.
static double stress_times(const Integrand *integrand, PointColumns at, size_t i, int k,
                           const double v[3]) {
  return at.columns[COLUMN_PRESSURE][i] * v[k] -
         flow_viscosity(integrand->flow) * strain_times(integrand, at, i, k, v);
}

static void evaluate(void *context, PointColumns at, double *values) {
  const Integrand *integrand = context;
  for (size_t i = 0; i < at.count; i++) {
    values[i] = 0;
    for (int k = 0; k < dimension_of(integrand); k++)
      values[i] += flow_density(integrand->flow) * at.columns[COLUMN_NORMAL + k][i] *
                   stress_times(integrand, at, i, k, integrand->numbers->direction);
  }
}

// The whole traction, so that a lift which is only rounding beside the drag counts as zero.
static void evaluate_size(void *context, PointColumns at, double *values) {
  const Integrand *integrand = context;
  const double *direction = integrand->numbers->direction;
  const double factor = flow_density(integrand->flow) * sqrt(vector_dot(3, direction, direction));
  for (size_t i = 0; i < at.count; i++) {
    double normal[3] = {0}, traction[3] = {0};
    read_normal(integrand, at, i, normal);
    for (int k = 0; k < dimension_of(integrand); k++)
      traction[k] = stress_times(integrand, at, i, k, normal);
    values[i] = factor * sqrt(vector_dot(3, traction, traction));
  }
}

static void transpose(void *context, PointColumns at, const double *weights, double *const *by) {
  const Integrand *integrand = context;
  const double *direction = integrand->numbers->direction;
  for (int k = 0; k < dimension_of(integrand); k++)
    for (size_t i = 0; i < at.count; i++) {
      const double weight = weights[i] * flow_density(integrand->flow);
      const double outward = weight * at.columns[COLUMN_NORMAL + k][i];
      by[COLUMN_PRESSURE][i] += outward * direction[k];
      for (int l = 0; l < dimension_of(integrand); l++) {
        const double friction = flow_viscosity(integrand->flow) * outward * direction[l];
        by[column_of_slope(k, l)][i] -= friction;
        by[column_of_slope(l, k)][i] -= friction;
      }
      if (by[COLUMN_NORMAL + k])
        by[COLUMN_NORMAL + k][i] += weight * stress_times(integrand, at, i, k, direction);
    }
}

static bool differentiate_numbers(void *context, PointColumns at, const double *weights, double *by,
                                  Error *error) {
  (void)error;
  const Integrand *integrand = context;
  const double density = flow_density(integrand->flow), *direction = integrand->numbers->direction;
  for (size_t i = 0; i < at.count; i++) {
    double normal[3] = {0};
    read_normal(integrand, at, i, normal);
    for (int k = 0; k < dimension_of(integrand); k++) {
      const double traction = weights[i] * stress_times(integrand, at, i, k, normal);
      by[BY_DIRECTION + k] += density * traction;
      by[BY_DENSITY] += direction[k] * traction;
      by[BY_VISCOSITY] -=
          weights[i] * density * direction[k] * strain_times(integrand, at, i, k, normal);
    }
  }
  return true;
}

static bool prepare(Integrand *integrand, Error *error) {
  (void)error;
  Force *self = (Force *)integrand;
  self->reads[COLUMN_PRESSURE] = true;
  for (int k = 0; k < dimension_of(integrand); k++)
    for (int l = 0; l < dimension_of(integrand); l++) self->reads[column_of_slope(k, l)] = true;
  self->integral = integrand_create_integral(
      integrand, integrand->flow->space,
      (PointFunction){self->reads, evaluate, transpose, differentiate_numbers, .context = self});
  if (integrand->term->name)
    self->size = integrand_create_integral(
        integrand, integrand->flow->space,
        (PointFunction){.reads = self->reads, .evaluate = evaluate_size, .context = self});
  return true;
}

static IntegralInput input_of(const FlowState *state) {
  return (IntegralInput){state->clock.time, state->velocity, state->pressure, NULL};
}

static bool measure(Integrand *integrand, const FlowState *state, IntegralValue *value,
                    Error *error) {
  (void)error;
  const Force *self = (Force *)integrand;
  *value = integral_evaluate(self->integral, input_of(state));
  if (self->size) value->magnitude = integral_evaluate(self->size, input_of(state)).value;
  return true;
}

static bool differentiate(Integrand *integrand, const FlowState *state, double factor,
                          IntegrandBars by, Error *error) {
  double numbers[NUMBERS] = {0};
  const IntegralBars bars = {by.state.values, NULL, by.state.pressure, by.state.shape,
                             by.coefficients ? numbers : NULL};
  if (!integral_differentiate(((Force *)integrand)->integral, input_of(state), factor, bars, error))
    return false;
  if (!by.coefficients) return true;
  for (int k = 0; k < 3; k++)
    by.coefficients->terms[integrand->index].direction[k] += numbers[BY_DIRECTION + k];
  by.coefficients->materials[FIELD_VELOCITY].density += numbers[BY_DENSITY];
  design_weigh_diffusivity(integrand->design, FIELD_VELOCITY, numbers[BY_VISCOSITY],
                           by.coefficients);
  return true;
}

static const IntegrandMethods METHODS = {sizeof(Force), prepare, measure, differentiate, NULL};

const TermType FORCE = {"force", TAKES_DIRECTION, OVER_TIME, .mean = true, .methods = &METHODS};
