// The two types that integrate a |q|^2 + b |grad q|^2. The dissipation has a = 0 and b the field's
// diffusivity. A control's cost has a = 1/2 and b half the smoothness; its q is the control's
// change less a target, and on a boundary it takes the gradient along that.
#include "adjoint/objectives/integrand.h"
#include "base/vector.h"
#include "sem/operators/stiffness.h"

typedef struct {
  Integrand integrand;
  bool reads[COLUMN_FIELDS + 4 * 3];
  Integral *integral;
  double of_values, of_slopes; // a and b
  int control;                 // or -1
  double *misfit, *by_misfit;  // of a control: q, and room for the derivative by it
} Squares;

static int dimension_of(const Squares *self) {
  return self->integrand.flow->space->mesh->dimension;
}

static int components_of(const Squares *self) {
  return self->integrand.field->space.components;
}

VECTOR_KERNEL static void add_products(size_t count, double factor, const double *a,
                                       const double *b, double *restrict sums) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) sums[i] += factor * a[i] * b[i];
}

static double normal_slope(const Squares *self, PointColumns at, int component, size_t i) {
  double sum = 0;
  for (int k = 0; k < dimension_of(self); k++)
    sum += at.columns[COLUMN_NORMAL + k][i] * at.columns[column_of_slope(component, k)][i];
  return sum;
}

static void evaluate(void *context, PointColumns at, double *values) {
  const Squares *self = context;
  vector_zero(at.count, values);
  for (int c = 0; c < components_of(self); c++) {
    for (int column = column_of_value(c); column < column_of_value(c + 1); column++)
      if (self->reads[column])
        add_products(at.count, column == column_of_value(c) ? self->of_values : self->of_slopes,
                     at.columns[column], at.columns[column], values);
    for (size_t i = 0; at.columns[COLUMN_NORMAL] && i < at.count; i++)
      values[i] -= self->of_slopes * pow(normal_slope(self, at, c, i), 2);
  }
}

static void transpose(void *context, PointColumns at, const double *weights, double *const *by) {
  const Squares *self = context;
  for (int c = 0; c < components_of(self); c++) {
    for (int column = column_of_value(c); column < column_of_value(c + 1); column++)
      if (self->reads[column])
        add_products(at.count,
                     2 * (column == column_of_value(c) ? self->of_values : self->of_slopes),
                     weights, at.columns[column], by[column]);
    for (size_t i = 0; at.columns[COLUMN_NORMAL] && i < at.count; i++) {
      const double bar = -2 * self->of_slopes * weights[i] * normal_slope(self, at, c, i);
      for (int k = 0; k < dimension_of(self); k++) {
        by[column_of_slope(c, k)][i] += bar * at.columns[COLUMN_NORMAL + k][i];
        if (by[COLUMN_NORMAL + k])
          by[COLUMN_NORMAL + k][i] += bar * at.columns[column_of_slope(c, k)][i];
      }
    }
  }
}

static bool prepare(Integrand *integrand, Error *error) {
  (void)error;
  Squares *self = (Squares *)integrand;
  const ControlType *type = integrand->term->control;
  const Field *field = integrand->field;
  for (int c = 0; c < components_of(self); c++) {
    self->reads[column_of_value(c)] = type != NULL;
    for (int k = 0; k < dimension_of(self); k++) self->reads[column_of_slope(c, k)] = true;
  }
  bool *boundaries = type == &BOUNDARY_CONTROL
                         ? pool_take(&integrand->pool, field->boundary->count, sizeof *boundaries)
                         : NULL;
  for (int b = 0; boundaries && b < field->boundary->count; b++)
    boundaries[b] = field->boundary->conditions[b].kind == BOUNDARY_VALUE;
  self->integral =
      integral_create(&integrand->pool, &field->space, boundaries,
                      (PointFunction){self->reads, evaluate, transpose, .context = self});
  if (!type) return true;
  self->control = goal_find_control(&integrand->design->goal, type);
  self->misfit = pool_doubles(&integrand->pool, field->space.field_size);
  self->by_misfit = pool_doubles(&integrand->pool, field->space.field_size);
  return true;
}

// Also brings a and b up to date. A control's cost needs no state.
static IntegralInput take_input(Squares *self, const FlowState *state) {
  const Integrand *integrand = &self->integrand;
  const Design *design = integrand->design;
  const size_t size = integrand->field->space.field_size;
  if (!self->misfit) {
    self->of_slopes = integrand->flow->data->fields[integrand->term->field].diffusivity;
    return (IntegralInput){.values = state->values + integrand->field->start,
                           .weight = integrand->weight};
  }
  self->of_values = 0.5;
  self->of_slopes = integrand->numbers->smoothness / 2;
  vector_zero(size, self->misfit);
  if (self->control >= 0)
    vector_copy(size, design_part(design, design->change, self->control), self->misfit);
  if (integrand->target) vector_add(size, -1, integrand->target, self->misfit);
  return (IntegralInput){.values = self->misfit, .weight = integrand->weight};
}

static bool measure(Integrand *integrand, const FlowState *state, IntegralValue *value,
                    Error *error) {
  (void)error;
  Squares *self = (Squares *)integrand;
  *value = integral_evaluate(self->integral, take_input(self, state));
  return true;
}

static bool differentiate(Integrand *integrand, const FlowState *state, double factor,
                          IntegrandBars by, Error *error) {
  Squares *self = (Squares *)integrand;
  const IntegralInput input = take_input(self, state);
  double *by_values =
      by.state.values && !self->misfit ? by.state.values + integrand->field->start : NULL;
  if (by_values && !input.weight) { // the stiffness matrix is this integral's, and quicker
    stiffness_add(&integrand->field->space, 2 * factor * self->of_slopes, input.values, by_values);
    by_values = NULL;
  }
  const IntegralBars bars = {by_values, by.weight, .shape = by.state.shape};
  if (((by_values || by.weight || by.state.shape) &&
       !integral_differentiate(self->integral, input, factor, bars, error)) ||
      (by.target && !integral_differentiate(self->integral, input, -factor,
                                            (IntegralBars){.values = by.target}, error)))
    return false;
  if (!by.coefficients) return true;
  self->of_values = 0;
  self->of_slopes = factor;
  const double by_slopes = integral_evaluate(self->integral, input).value;
  if (self->misfit)
    by.coefficients->terms[integrand->index].smoothness += by_slopes / 2;
  else
    design_weigh_diffusivity(integrand->design, integrand->term->field, by_slopes, by.coefficients);
  return true;
}

static bool differentiate_control(Integrand *integrand, double factor, double *gradient,
                                  Error *error) {
  Squares *self = (Squares *)integrand;
  const size_t size = integrand->field->space.field_size;
  if (!self->misfit || self->control < 0) return true;
  vector_zero(size, self->by_misfit);
  if (!integral_differentiate(self->integral, take_input(self, NULL), factor,
                              (IntegralBars){.values = self->by_misfit}, error))
    return false;
  integrand->term->control->methods->from_load(integrand->design, self->control, self->by_misfit);
  vector_add(size, 1, self->by_misfit, design_part(integrand->design, gradient, self->control));
  return true;
}

static const IntegrandMethods METHODS = {sizeof(Squares), prepare, measure, differentiate,
                                         differentiate_control};

const TermType DISSIPATION = {"dissipation", TAKES_FIELD | TAKES_WEIGHT, OVER_TIME,
                              .methods = &METHODS};
const TermType CONTROL = {"control", TAKES_CONTROL | TAKES_WEIGHT, AT_START, .methods = &METHODS};
