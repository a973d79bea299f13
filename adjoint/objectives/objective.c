#include "adjoint/objectives/objective.h"

#include <math.h>

#include "base/vector.h"

bool objective_create(const Design *design, bool slopes, Objective **created, Error *error) {
  const Goal *goal = &design->goal;
  MPI_Comm comm = design->flow->space->mesh->comm;
  Objective *objective = *created = pool_create_owner(comm, sizeof *objective, error);
  if (!objective) return false;
  objective->design = design;
  objective->divisor = 1;
  objective->parts.pool = &objective->pool;
  objective->slopes = pool_doubles(&objective->pool, goal->control_count);
  for (int i = 0; slopes && i < goal->control_count; i++)
    objective->has_slopes |= objective_depends_on(goal, i);
  if (goal->type->running)
    objective->sums = objective_sums_create(design, slopes, &objective->pool, &objective->parts);
  if (pool_agree(&objective->pool, comm, error) &&
      integrand_create(design, &objective->integrand, error))
    return true;
  objective_destroy(created);
  return false;
}

void objective_destroy(Objective **objective) {
  if (!*objective) return;
  integrand_destroy(&(*objective)->integrand);
  pool_free(&(*objective)->pool);
  *objective = NULL;
}

bool objective_start(Objective *objective, const FlowState *state, Error *error) {
  objective_sums_reset(&objective->sums);
  return (!(objective->design->reaches & REACHES_OBJECTIVE) ||
          integrand_revise(objective->integrand, error)) &&
         objective_see(objective, state, error);
}

// The integrand at a state, and its derivatives in objective->slopes.
static bool measure(Objective *objective, const FlowState *state, double *value, Error *error) {
  return integrand_measure(objective->integrand, state, value, error) &&
         (!objective->has_slopes ||
          integrand_slopes(objective->integrand, state, objective->slopes, error));
}

// What the controls do to the last step's sums by moving one end of the window.
static bool move_window(Objective *objective, const FlowState *state, int end, double earlier,
                        double later, Error *error) {
  const Goal *goal = &objective->design->goal;
  const ObjectiveSums *sums = &objective->sums;
  const TimeIntegral by_end =
      time_integral_by_window(goal->coefficients.window, end, &state->clock, earlier, later);
  if (by_end.duration == 0) return true;
  Coefficients weights = {0};
  weights.window[end] = 1;
  vector_zero(goal->control_count, objective->slopes);
  if (!design_shift_transpose(objective->design, &weights, objective->slopes, error)) return false;
  for (int i = 0; i < sums->count; i++) {
    TimeIntegral *slope = objective_sums_slope(sums, i);
    slope->integral += by_end.integral * objective->slopes[sums->controls[i]];
    slope->duration += by_end.duration * objective->slopes[sums->controls[i]];
  }
  return true;
}

bool objective_see(Objective *objective, const FlowState *state, Error *error) {
  const Goal *goal = &objective->design->goal;
  if (!goal->type->running) return true;
  const Clock *clock = &state->clock;
  const double *window = goal->coefficients.window;
  const ObjectiveSums *sums = &objective->sums;
  objective_sums_upgrade(sums);

  const double earlier = sums->value->last;
  double value = 0;
  vector_zero(goal->control_count, objective->slopes);
  if (time_integral_counts(window, clock) && !measure(objective, state, &value, error))
    return false;
  time_integral_add(sums->value, window, clock, value);
  for (int i = 0; i < sums->count; i++)
    time_integral_add_slope(objective_sums_slope(sums, i), window, clock,
                            objective->slopes[sums->controls[i]]);
  return sums->count == 0 || (move_window(objective, state, 0, earlier, value, error) &&
                              move_window(objective, state, 1, earlier, value, error));
}

// Leaves the slopes with what a mean's changing duration does to them.
static bool close_integral(Objective *objective, const FlowState *state, Error *error) {
  const ObjectiveSums *sums = &objective->sums;
  const TimeIntegral *total = sums->value;
  if (total->duration == 0)
    return error_set(error, ERROR_RUN,
                     "the objective is a time integral, but the run, which ended at t = %g, took "
                     "no step in its window",
                     state->clock.time);
  objective_sums_upgrade(sums);
  objective->value = total->integral;
  const double mean = objective->design->goal.type->mean ? total->integral / total->duration : 0;
  vector_zero(objective->design->goal.control_count, objective->slopes);
  for (int i = 0; i < sums->count; i++) {
    const TimeIntegral *slope = objective_sums_slope(sums, i);
    objective->slopes[sums->controls[i]] = slope->integral - mean * slope->duration;
  }
  return true;
}

bool objective_finish(Objective *objective, const FlowState *state, Error *error) {
  const Design *design = objective->design;
  const ObjectiveType *type = design->goal.type;
  if (!(type->running ? close_integral(objective, state, error)
                      : measure(objective, state, &objective->value, error)))
    return false;
  const Field *field = objective->integrand->field;
  const double *initial = design->initial + field->start;
  objective->divisor = type->mean       ? objective->sums.value->duration
                       : type->relative ? space_dot(&field->space, initial, initial)
                                        : 1;
  objective->value /= objective->divisor;
  if (objective->has_slopes)
    vector_scale(design->goal.control_count, 1 / objective->divisor, objective->slopes);
  return isfinite(objective->value) ||
         error_set(error, ERROR_RUN, "the objective is too large to represent");
}

double objective_weight(const Objective *objective, const FlowState *state, bool final) {
  const Goal *goal = &objective->design->goal;
  const Clock *clock = &state->clock;
  if (!goal->type->running) return final;
  return time_integral_last_step(goal->coefficients.window, clock).later +
         (final ? 0 : time_integral_next_step(goal->coefficients.window, clock).earlier);
}

bool objective_add_derivatives(const Objective *objective, const FlowState *state, double weight,
                               double *load, double *pressure, Error *error) {
  return weight == 0 || integrand_differentiate(objective->integrand, state,
                                                weight / objective->divisor, load, pressure, error);
}

void objective_add_direct(const Objective *objective, double *load) {
  const Design *design = objective->design;
  const Field *field = objective->integrand->field;
  if (design->goal.type->relative)
    space_add_weighed(&field->space, -2 * objective->value / objective->divisor,
                      design->initial + field->start, load + field->start);
}
