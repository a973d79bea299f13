#include "adjoint/objectives/tally.h"

#include <math.h>

#include "base/vector.h"

// Version 0.1.0 had only the sums, of an objective with no name.
static void declare_sums(Tally *tally, bool slopes, StateParts *parts) {
  const Design *design = tally->design;
  Pool *pool = parts->pool;
  tally->sums = objective_sums_create(design, tally->term, slopes, parts);
  if (tally->term->name) {
    tally->magnitude = pool_take(pool, 1, sizeof *tally->magnitude);
    parts_add(parts, (PartType){.name = pool_format(pool, "%d_magnitude", tally->index)},
              tally->magnitude, sizeof *tally->magnitude);
  }
  if (tally->has_slopes && design->number_count > (size_t)design->goal.control_count)
    tally->knots =
        parts_add_numbers(parts, pool_format(pool, "%d_knots", tally->index), design->number_count);
}

void tally_init(Tally *tally, const Design *design, int term, bool slopes, StateParts *parts) {
  const Goal *goal = &design->goal;
  *tally = (Tally){design, term, &goal->terms[term], .divisor = 1,
                   .slopes = pool_doubles(parts->pool, design->number_count)};
  for (int i = 0; slopes && i < goal->control_count; i++)
    tally->has_slopes |= term_depends_on(tally->term, &goal->controls[i]);
  if (tally->term->timing == OVER_TIME) declare_sums(tally, slopes, parts);
}

void tally_free(Tally *tally) {
  integrand_destroy(&tally->integrand);
}

bool tally_start(Tally *tally, Error *error) {
  const Design *design = tally->design;
  objective_sums_reset(&tally->sums);
  if (tally->knots) vector_zero(design->number_count, tally->knots);
  if (tally->integrand && tally->moves == design->moves)
    return !(design->reaches & REACHES_OBJECTIVE) || integrand_revise(tally->integrand, error);
  integrand_destroy(&tally->integrand);
  tally->moves = design->moves;
  return integrand_create(design, tally->index, &tally->integrand, error);
}

// The integrand at a state, and its derivatives in tally->slopes.
static bool measure(Tally *tally, const FlowState *state, IntegralValue *value, Error *error) {
  return integrand_measure(tally->integrand, state, value, error) &&
         (!tally->has_slopes || integrand_slopes(tally->integrand, state, tally->slopes, error));
}

// What the controls do to the last step's sums by moving one end of the window.
static bool move_window(Tally *tally, const FlowState *state, int end, double earlier, double later,
                        Error *error) {
  const ObjectiveSums *sums = &tally->sums;
  const TimeIntegral by_end = time_integral_by_window(tally->integrand->numbers->window, end,
                                                      &state->clock, earlier, later);
  if (by_end.duration == 0) return true;
  Coefficients weights = {0};
  weights.terms[tally->index].window[end] = 1;
  vector_zero(tally->design->goal.control_count, tally->slopes);
  if (!design_shift_transpose(tally->design, &weights, tally->slopes, error)) return false;
  for (int i = 0; i < sums->count; i++) {
    TimeIntegral *slope = objective_sums_slope(sums, i);
    slope->integral += by_end.integral * tally->slopes[sums->controls[i]];
    slope->duration += by_end.duration * tally->slopes[sums->controls[i]];
  }
  return true;
}

// A signal's slopes at the two ends of the last step go to the knots around each.
static void add_to_knots(const Tally *tally, const Clock *clock, int control, double earlier) {
  const Goal *goal = &tally->design->goal;
  const Knots knots = goal->controls[control].signal->knots;
  const StepShares shares = time_integral_last_step(tally->integrand->numbers->window, clock);
  double *sums = tally->knots + goal_first_number(goal, control);
  knots_spread(knots, clock->time - clock->dt[1], shares.earlier * earlier, sums);
  knots_spread(knots, clock->time, shares.later * tally->slopes[control], sums);
}

bool tally_see(Tally *tally, const FlowState *state, Error *error) {
  const Goal *goal = &tally->design->goal;
  const Clock *clock = &state->clock;
  const double *window = tally->integrand->numbers->window;
  const ObjectiveSums *sums = &tally->sums;
  objective_sums_upgrade(sums);

  const double earlier = sums->value->last;
  IntegralValue now = {0};
  vector_zero(goal->control_count, tally->slopes);
  if (time_integral_counts(window, clock) && !measure(tally, state, &now, error)) return false;
  time_integral_add(sums->value, window, clock, now.value);
  if (tally->magnitude) time_integral_add(tally->magnitude, window, clock, now.magnitude);
  for (int i = 0; i < sums->count; i++) {
    const int control = sums->controls[i];
    TimeIntegral *slope = objective_sums_slope(sums, i);
    if (goal->controls[control].signal) add_to_knots(tally, clock, control, slope->last);
    time_integral_add_slope(slope, window, clock, tally->slopes[control]);
  }
  return sums->count == 0 || (move_window(tally, state, 0, earlier, now.value, error) &&
                              move_window(tally, state, 1, earlier, now.value, error));
}

// Starts a message about the term. Returns false.
static bool blame(const Tally *tally, Error *error) {
  return tally->term->name ? error_prefix(error, "the term '%s' ", tally->term->name)
                           : error_prefix(error, "the objective ");
}

// Leaves the slopes with what a mean's changing duration does to them.
static bool close_integral(Tally *tally, const FlowState *state, IntegralValue *value,
                           Error *error) {
  const ObjectiveSums *sums = &tally->sums;
  const TimeIntegral *total = sums->value;
  if (total->duration == 0) {
    error_set(error, ERROR_RUN,
              "is a time integral, but the run, which ended at t = %g, took no step in its window",
              state->clock.time);
    return blame(tally, error);
  }
  objective_sums_upgrade(sums);
  *value = (IntegralValue){total->integral,
                           tally->magnitude ? tally->magnitude->integral : fabs(total->integral)};
  const double mean = tally->term->type->mean ? total->integral / total->duration : 0;
  if (tally->knots) vector_copy(tally->design->number_count, tally->knots, tally->slopes);
  for (int i = 0; i < sums->count; i++) {
    const TimeIntegral *slope = objective_sums_slope(sums, i);
    tally->slopes[sums->controls[i]] = slope->integral - mean * slope->duration;
  }
  return true;
}

static bool close_instant(Tally *tally, const FlowState *state, IntegralValue *value,
                          Error *error) {
  if (!measure(tally, state, value, error)) return false;
  design_spread_signals(tally->design, state->clock.time, 1, tally->slopes, tally->slopes);
  return true;
}

bool tally_close(Tally *tally, const FlowState *state, Error *error) {
  const Design *design = tally->design;
  const TermType *type = tally->term->type;
  IntegralValue total = {0};
  vector_zero(design->number_count, tally->slopes);
  if (!(tally->term->timing == OVER_TIME ? close_integral : close_instant)(tally, state, &total,
                                                                           error))
    return false;
  const Field *field = tally->integrand->field;
  const double *initial = design->initial + field->start;
  const bool mean = type->mean && tally->term->timing == OVER_TIME;
  tally->divisor = mean             ? tally->sums.value->duration
                   : type->relative ? space_dot(&field->space, initial, initial)
                                    : 1;
  tally->value = total.value / tally->divisor;
  tally->size = total.magnitude / tally->divisor;
  if (tally->has_slopes) vector_scale(design->number_count, 1 / tally->divisor, tally->slopes);
  if (isfinite(tally->value)) return true;
  error_set(error, ERROR_RUN, "%s",
            type->takes & TAKES_INTEGRAND
                ? "is not finite; look for a division by zero, or a negative root, in its integrand"
                : "is too large to represent");
  return blame(tally, error);
}

void tally_add_divisor(const Tally *tally, double factor, StateBars by) {
  if (!tally->term->type->relative) return;
  const Field *field = tally->integrand->field;
  const double *initial = tally->design->initial + field->start;
  const double by_divisor = -factor * tally->value / tally->divisor;
  space_add_weighed(&field->space, 2 * by_divisor, initial, by.values + field->start);
  if (!by.shape) return;
  double *load = tally->design->flow->work.load;
  space_weigh(&field->space, 1, initial, load);
  shape_load_add_masses(by.shape, field->space.components, by_divisor, load, initial);
}
