#include "adjoint/objectives/measured_term.h"

#include <math.h>

#include "base/vector.h"

// Version 0.1.0 had only the sums, of an objective with no name.
static void declare_sums(MeasuredTerm *self, bool slopes, StateParts *parts) {
  const Design *design = self->design;
  Pool *pool = parts->pool;
  self->sums = objective_sums_create(design, self->term, slopes, parts);
  if (self->term->name) {
    self->magnitude = pool_take(pool, 1, sizeof *self->magnitude);
    parts_add(parts, (PartType){.name = pool_format(pool, "%d_magnitude", self->index)},
              self->magnitude, sizeof *self->magnitude);
  }
  if (self->has_slopes && design->number_count > (size_t)design->goal.control_count)
    self->knots =
        parts_add_numbers(parts, pool_format(pool, "%d_knots", self->index), design->number_count);
}

void measured_term_init(MeasuredTerm *self, const Design *design, int term, bool slopes,
                        StateParts *parts) {
  const Goal *goal = &design->goal;
  *self = (MeasuredTerm){design, term, &goal->terms[term], .divisor = 1,
                         .slopes = pool_doubles(parts->pool, design->number_count)};
  for (int i = 0; slopes && i < goal->control_count; i++)
    self->has_slopes |= term_depends_on(self->term, &goal->controls[i]);
  if (self->term->timing == OVER_TIME) declare_sums(self, slopes, parts);
}

void measured_term_free(MeasuredTerm *self) {
  integrand_destroy(&self->integrand);
}

bool measured_term_start(MeasuredTerm *self, Error *error) {
  const Design *design = self->design;
  objective_sums_reset(&self->sums);
  if (self->knots) vector_zero(design->number_count, self->knots);
  if (self->integrand && self->moves == design->moves)
    return !(design->reaches & REACHES_OBJECTIVE) || integrand_revise(self->integrand, error);
  integrand_destroy(&self->integrand);
  self->moves = design->moves;
  return integrand_create(design, self->index, &self->integrand, error);
}

// The integrand at a state, and its derivatives in self->slopes.
static bool measure(MeasuredTerm *self, const FlowState *state, IntegralValue *value,
                    Error *error) {
  return integrand_measure(self->integrand, state, value, error) &&
         (!self->has_slopes || integrand_slopes(self->integrand, state, self->slopes, error));
}

// What the controls do to the last step's sums by moving one end of the window.
static bool move_window(MeasuredTerm *self, const FlowState *state, int end, double earlier,
                        double later, Error *error) {
  const ObjectiveSums *sums = &self->sums;
  const TimeIntegral by_end =
      time_integral_by_window(self->integrand->numbers->window, end, &state->clock, earlier, later);
  if (by_end.duration == 0) return true;
  Coefficients weights = {0};
  weights.terms[self->index].window[end] = 1;
  vector_zero(self->design->goal.control_count, self->slopes);
  if (!design_shift_transpose(self->design, &weights, self->slopes, error)) return false;
  for (int i = 0; i < sums->count; i++) {
    TimeIntegral *slope = objective_sums_slope(sums, i);
    slope->integral += by_end.integral * self->slopes[sums->controls[i]];
    slope->duration += by_end.duration * self->slopes[sums->controls[i]];
  }
  return true;
}

// A signal's slopes at the two ends of the last step go to the knots around each.
static void add_to_knots(const MeasuredTerm *self, const Clock *clock, int control,
                         double earlier) {
  const Goal *goal = &self->design->goal;
  const Knots knots = goal->controls[control].signal->knots;
  const StepShares shares = time_integral_last_step(self->integrand->numbers->window, clock);
  double *sums = self->knots + goal_first_number(goal, control);
  knots_spread(knots, clock->time - clock->dt[1], shares.earlier * earlier, sums);
  knots_spread(knots, clock->time, shares.later * self->slopes[control], sums);
}

bool measured_term_see(MeasuredTerm *self, const FlowState *state, Error *error) {
  const Goal *goal = &self->design->goal;
  const Clock *clock = &state->clock;
  const double *window = self->integrand->numbers->window;
  const ObjectiveSums *sums = &self->sums;
  objective_sums_upgrade(sums);

  const double earlier = sums->value->last;
  IntegralValue now = {0};
  vector_zero(goal->control_count, self->slopes);
  if (time_integral_counts(window, clock) && !measure(self, state, &now, error)) return false;
  time_integral_add(sums->value, window, clock, now.value);
  if (self->magnitude) time_integral_add(self->magnitude, window, clock, now.magnitude);
  for (int i = 0; i < sums->count; i++) {
    const int control = sums->controls[i];
    TimeIntegral *slope = objective_sums_slope(sums, i);
    if (goal->controls[control].signal) add_to_knots(self, clock, control, slope->last);
    time_integral_add_slope(slope, window, clock, self->slopes[control]);
  }
  return sums->count == 0 || (move_window(self, state, 0, earlier, now.value, error) &&
                              move_window(self, state, 1, earlier, now.value, error));
}

// Starts a message about the term. Returns false.
static bool blame(const MeasuredTerm *self, Error *error) {
  return self->term->name ? error_prefix(error, "the term '%s' ", self->term->name)
                          : error_prefix(error, "the objective ");
}

// Leaves the slopes with what a mean's changing duration does to them.
static bool close_integral(MeasuredTerm *self, const FlowState *state, IntegralValue *value,
                           Error *error) {
  const ObjectiveSums *sums = &self->sums;
  const TimeIntegral *total = sums->value;
  if (total->duration == 0) {
    error_set(error, ERROR_RUN,
              "is a time integral, but the run, which ended at t = %g, took no step in its window",
              state->clock.time);
    return blame(self, error);
  }
  objective_sums_upgrade(sums);
  *value = (IntegralValue){total->integral,
                           self->magnitude ? self->magnitude->integral : fabs(total->integral)};
  const double mean = self->term->type->mean ? total->integral / total->duration : 0;
  if (self->knots) vector_copy(self->design->number_count, self->knots, self->slopes);
  for (int i = 0; i < sums->count; i++) {
    const TimeIntegral *slope = objective_sums_slope(sums, i);
    self->slopes[sums->controls[i]] = slope->integral - mean * slope->duration;
  }
  return true;
}

static bool close_instant(MeasuredTerm *self, const FlowState *state, IntegralValue *value,
                          Error *error) {
  if (!measure(self, state, value, error)) return false;
  design_spread_signals(self->design, state->clock.time, 1, self->slopes, self->slopes);
  return true;
}

bool measured_term_close(MeasuredTerm *self, const FlowState *state, Error *error) {
  const Design *design = self->design;
  const TermType *type = self->term->type;
  IntegralValue total = {0};
  vector_zero(design->number_count, self->slopes);
  if (!(self->term->timing == OVER_TIME ? close_integral : close_instant)(self, state, &total,
                                                                          error))
    return false;
  const Field *field = self->integrand->field;
  const double *initial = design->initial + field->start;
  const bool mean = type->mean && self->term->timing == OVER_TIME;
  self->divisor = mean             ? self->sums.value->duration
                  : type->relative ? space_dot(&field->space, initial, initial)
                                   : 1;
  self->value = total.value / self->divisor;
  self->size = total.magnitude / self->divisor;
  if (self->has_slopes) vector_scale(design->number_count, 1 / self->divisor, self->slopes);
  if (isfinite(self->value)) return true;
  error_set(error, ERROR_RUN, "%s",
            type->takes & TAKES_INTEGRAND
                ? "is not finite; look for a division by zero, or a negative root, in its integrand"
                : "is too large to represent");
  return blame(self, error);
}

void measured_term_add_divisor(const MeasuredTerm *self, double factor, StateBars by) {
  if (!self->term->type->relative) return;
  const Field *field = self->integrand->field;
  const double *initial = self->design->initial + field->start;
  const double by_divisor = -factor * self->value / self->divisor;
  space_add_weighed(&field->space, 2 * by_divisor, initial, by.values + field->start);
  if (!by.shape) return;
  double *load = self->design->flow->work.load;
  space_weigh(&field->space, 1, initial, load);
  shape_load_add_masses(by.shape, field->space.components, by_divisor, load, initial);
}
