#include "adjoint/gradient/directional.h"

#include <math.h>

#include "base/vector.h"
#include "sem/stepping/data_rates.h"

typedef struct {
  TangentRun *run;
  const Design *design;
  const double *direction;
  unsigned reaches; // of the numbers and the signals that change
  double *rates, *slopes;
  bool begun;
} Directional;

bool directional_accepts(const Design *design, int control, Error *error) {
  const Control *about = &design->goal.controls[control];
  bool has_flux = false;
  for (int i = 0; i < design->flow->operators->field_count; i++)
    has_flux |= design->flow->data->fields[i].flux.load != NULL;
  const char *cause = about->reaches & REACHES_MESH      ? "moves the mesh"
                      : about->reaches & REACHES_DENSITY ? "changes a scalar's density"
                      : about->reaches & REACHES_FLUX && has_flux
                          ? "is in the conditions of a scalar that has a given flux"
                          : NULL;
  return !cause || error_set(error, ERROR_INPUT,
                             "the tangent cannot follow '%s', which %s; take the gradient by it",
                             about->name, cause);
}

static ControlRates rates_at(const Directional *self, double time) {
  const Goal *goal = &self->design->goal;
  for (int i = 0; i < goal->control_count; i++) {
    const Control *control = &goal->controls[i];
    const double *part = design_part(self->design, self->direction, i);
    self->rates[i] = control->signal ? knots_interpolate(control->signal->knots, part, time)
                     : control_is_field(control) ? 0
                                                 : *part;
  }
  return (ControlRates){goal->control_count, self->rates, self->slopes};
}

// Starts one field's change of a kind of data from the controls that are fields.
static double *start_change(const Directional *self, int field, unsigned kind, double *all) {
  const Goal *goal = &self->design->goal;
  const Field *about = &self->design->flow->operators->fields[field];
  vector_zero(about->space.field_size, all + about->start);
  for (int i = 0; i < goal->control_count; i++)
    if (control_is_field(&goal->controls[i]) && goal->controls[i].field == field &&
        goal->controls[i].reaches == kind)
      vector_copy(about->space.field_size, design_part(self->design, self->direction, i),
                  all + about->start);
  return all + about->start;
}

static bool revise_field(const Directional *self, int index, Error *error) {
  const Flow *flow = self->design->flow;
  const Field *field = &flow->operators->fields[index];
  const FlowState *state = &self->run->sweep->state;
  if (!self->begun || (self->reaches & REACHES_SOURCE && field_source_varies(field->given))) {
    double *source = start_change(self, index, REACHES_SOURCE, self->run->source);
    if (self->reaches & REACHES_SOURCE &&
        !data_rates_add_source(field, rates_at(self, state->clock.time), state, source, error))
      return false;
    vector_scale(field->space.field_size, flow->data->fields[index].source_factor, source);
  }
  if (self->begun && !(self->reaches & REACHES_BOUNDARY && field->boundary->unsteady)) return true;
  const double later = stepping_time_after(&flow->stepping, &state->clock);
  double *values = start_change(self, index, REACHES_BOUNDARY, self->run->boundary);
  if (self->reaches & REACHES_BOUNDARY &&
      !data_rates_add_boundary(field, rates_at(self, later), later, values, error))
    return false;
  boundary_keep_patches(field->boundary, values);
  return true;
}

static bool revise(void *context, Error *error) {
  Directional *self = context;
  const Operators *operators = self->design->flow->operators;
  bool revised = true;
  for (int i = 0; revised && i < operators->field_count; i++)
    revised = revise_field(self, i, error);
  self->begun = true;
  return error_agree(operators->whole.mesh->comm, revised, error);
}

// Of the sum of the weights times the coefficients.
static bool find_rate(const Directional *self, Coefficients *weights, double *rate, Error *error) {
  const ControlRates controls = rates_at(self, self->design->flow->stepping.start_time);
  vector_zero(controls.count, controls.slopes);
  if (!design_shift_transpose(self->design, weights, controls.slopes, error)) return false;
  *rate = vector_dot(controls.count, controls.slopes, controls.rates);
  return true;
}

static bool change_constants(const Directional *self, Error *error) {
  const Design *design = self->design;
  const Operators *operators = design->flow->operators;
  const double start = design->flow->stepping.start_time;
  TangentRun *run = self->run;
  for (int i = 0; i < operators->field_count; i++) {
    Coefficients weights = {0};
    design_weigh_diffusivity(design, i, 1, &weights);
    double *initial = start_change(self, i, REACHES_INITIAL, run->initial);
    if (!find_rate(self, &weights, &run->diffusivity[i], error) ||
        (self->reaches & REACHES_INITIAL && !design->replacements[i] &&
         !data_rates_add_initial(&operators->fields[i], rates_at(self, start), start, initial,
                                 error)))
      return false;
  }
  run->tangent->perturbation =
      (Perturbation){design->reaches & REACHES_SOURCE ? run->source : NULL,
                     design->reaches & REACHES_BOUNDARY ? run->boundary : NULL,
                     design->reaches & REACHES_DIFFUSIVITY ? run->diffusivity : NULL, 0};
  return find_rate(self, &(Coefficients){.flow_rate = 1}, &run->tangent->perturbation.flow_rate,
                   error);
}

// Adds what the controls do to the objective with the flow held as it is.
static bool add_own_slopes(const Directional *self, double *gradient, double *derivative,
                           Error *error) {
  const Design *design = self->design;
  const Objective *objective = self->run->objective;
  for (int i = 0; i < design->goal.control_count; i++)
    if (!control_is_field(&design->goal.controls[i]))
      vector_copy(design_part_size(design, i),
                  objective->slopes + goal_first_number(&design->goal, i),
                  design_part(design, gradient, i));
  if (!objective_add_costs(objective, gradient, error)) return false;
  *derivative += design_dot(design, gradient, self->direction);
  return true;
}

bool directional_follow(TangentRun *run, const double *direction, double *derivative,
                        Error *error) {
  const Design *design = run->objective->design;
  const Space *whole = &design->flow->operators->whole;
  const int count = design->goal.control_count;
  Pool *pool = &run->tangent->pool;
  Directional self = {run, design, direction, .rates = pool_doubles(pool, count),
                      .slopes = pool_doubles(pool, count)};
  double *gradient = pool_doubles(pool, design->size);
  for (int i = 0; i < count; i++)
    if (!control_is_field(&design->goal.controls[i]) &&
        design_part_norm(design, i, design_part(design, direction, i)) > 0)
      self.reaches |= design->goal.controls[i].reaches;
  run->revise = revise;
  run->context = &self;
  const bool followed = pool_agree(pool, whole->mesh->comm, error) &&
                        error_agree(whole->mesh->comm, change_constants(&self, error), error) &&
                        tangent_run_follow(run, run->sweep->state.clock.step, derivative, error) &&
                        add_own_slopes(&self, gradient, derivative, error);
  run->revise = NULL;
  run->context = NULL;
  return followed &&
         (isfinite(*derivative + space_norm(whole, run->tangent->state.values)) ||
          error_set(error, ERROR_RUN, "the tangent diverged; shorten the run or lower dt"));
}
