#include "adjoint/objectives/objective.h"

#include <math.h>

#include "base/vector.h"

static const Goal *goal_of(const Objective *objective) {
  return &objective->design->goal;
}

static bool start_terms(const Objective *objective, Error *error) {
  for (int i = 0; i < objective->count; i++)
    if (objective->measured[i].term && !measured_term_start(&objective->measured[i], error))
      return false;
  return true;
}

bool objective_create(const Design *design, bool slopes, Objective **created, Error *error) {
  const Goal *goal = &design->goal;
  MPI_Comm comm = design->flow->space->mesh->comm;
  Objective *objective = *created = pool_create_owner(comm, sizeof *objective, error);
  if (!objective) return false;
  Pool *pool = objective->parts.pool = &objective->pool;
  objective->design = design;
  objective->count = goal->term_count;
  objective->measured = pool_take(pool, goal->term_count, sizeof *objective->measured);
  objective->values = pool_doubles(pool, goal->term_count);
  objective->sizes = pool_doubles(pool, goal->term_count);
  objective->weights = pool_doubles(pool, goal->term_count);
  objective->slopes = pool_doubles(pool, design->number_count);
  if (goal->external.summed)
    objective->load = pool_doubles(pool, design->flow->operators->whole.field_size);
  for (int i = 0; objective->measured && i < goal->term_count; i++)
    if (goal->terms[i].type)
      measured_term_init(&objective->measured[i], design, i, slopes, &objective->parts);
  if (pool_agree(pool, comm, error) && start_terms(objective, error)) return true;
  objective_destroy(created);
  return false;
}

void objective_destroy(Objective **objective) {
  if (!*objective) return;
  for (int i = 0; (*objective)->measured && i < (*objective)->count; i++)
    measured_term_free(&(*objective)->measured[i]);
  pool_free(&(*objective)->pool);
  *objective = NULL;
}

// The term of an index, if it is measured with this timing; or NULL.
static MeasuredTerm *measured_at(const Objective *objective, int term, Timing timing) {
  MeasuredTerm *measured = &objective->measured[term];
  return measured->term && measured->term->timing == timing ? measured : NULL;
}

bool objective_reads_pressure(const Objective *objective) {
  for (int i = 0; i < objective->count; i++)
    if (measured_at(objective, i, OVER_TIME) && objective->measured[i].integrand->reads_pressure)
      return true;
  return false;
}

// It has no pressure, and outlasts the sweeps.
static FlowState initial_state(const Objective *objective) {
  double *values = (double *)objective->design->initial;
  return (FlowState){.clock.time = objective->design->flow->stepping.start_time,
                     .values = values,
                     .velocity = values};
}

// Those that are known at the start, or else all others.
static bool close_terms(Objective *objective, bool at_start, const FlowState *state, Error *error) {
  const Goal *goal = goal_of(objective);
  for (int i = 0; i < goal->term_count; i++) {
    const TermFormula *formula = &goal->terms[i].formula;
    MeasuredTerm *measured = &objective->measured[i];
    if ((goal->terms[i].timing == AT_START) != at_start) continue;
    if (!(measured->term ? measured_term_close(measured, state, error)
                         : formula->evaluate(formula->context, objective->values, objective->sizes,
                                             &measured->value, &measured->size, error)))
      return error_mark_inevitable(error);
    objective->values[i] = measured->value;
    objective->sizes[i] = fmax(measured->size, fabs(measured->value));
  }
  objective->value = objective->values[goal->term_count - 1];
  return true;
}

bool objective_prepare(Objective *objective, Error *error) {
  const FlowState start = initial_state(objective);
  return start_terms(objective, error) && close_terms(objective, true, &start, error);
}

static bool see(Objective *objective, const FlowState *state, Error *error) {
  for (int i = 0; i < objective->count; i++) {
    MeasuredTerm *measured = measured_at(objective, i, OVER_TIME);
    if (measured && !measured_term_see(measured, state, error)) return false;
  }
  return true;
}

bool objective_start(Objective *objective, const FlowState *state, Error *error) {
  return objective_prepare(objective, error) && see(objective, state, error);
}

bool objective_see(Objective *objective, const FlowState *state, Error *error) {
  if (see(objective, state, error)) return true;
  error->kind = ERROR_RUN; // too late to be refused as bad input
  return error_mark_inevitable(error);
}

bool objective_finish(Objective *objective, const FlowState *state, Error *error) {
  return close_terms(objective, false, state, error);
}

bool objective_run(Objective *objective, Sweep *sweep, Error *error) {
  bool running = sweep_start(sweep, objective->design->initial, error) &&
                 objective_start(objective, &sweep->state, error);
  while (running && !sweep->finished)
    running = sweep_step(sweep, error) && objective_see(objective, &sweep->state, error);
  return running && objective_finish(objective, &sweep->state, error);
}

bool objective_select(Objective *objective, int term, Error *error) {
  const Goal *goal = goal_of(objective);
  const size_t numbers = objective->design->number_count;
  vector_zero(goal->term_count, objective->weights);
  vector_zero(numbers, objective->slopes);
  objective->weights[term] = 1;
  for (int i = term; i >= 0; i--) {
    const TermFormula *formula = &goal->terms[i].formula;
    const double weight = objective->weights[i];
    if (weight == 0) continue;
    if (goal->terms[i].type)
      vector_add(numbers, weight, objective->measured[i].slopes, objective->slopes);
    else if (!formula->transpose(formula->context, objective->values, weight, objective->weights,
                                 objective->slopes, error))
      return error_mark_inevitable(error);
  }
  return true;
}

// `share` is the state's in the term.
static bool add_term(const Objective *objective, const MeasuredTerm *measured,
                     const FlowState *state, double share, StateBars by, Error *error) {
  const double weight = share * objective->weights[measured->index];
  return weight == 0 ||
         integrand_differentiate(measured->integrand, state, weight / measured->divisor, by, error);
}

static bool add_instant(const Objective *objective, Timing timing, const FlowState *state,
                        StateBars by, Error *error) {
  for (int i = 0; i < objective->count; i++) {
    const MeasuredTerm *measured = measured_at(objective, i, timing);
    if (measured && !add_term(objective, measured, state, 1, by, error)) return false;
  }
  return true;
}

static bool add_external(const Objective *objective, bool summed, const FlowState *state,
                         double *load, Error *error) {
  const ExternalObjective *external = &goal_of(objective)->external;
  return !external->differentiate || external->summed != summed ||
         external->differentiate(external->context, state, load, error);
}

bool objective_add_start(const Objective *objective, StateBars by, Error *error) {
  for (int i = 0; i < objective->count; i++)
    if (objective->measured[i].term && objective->weights[i] != 0)
      measured_term_add_divisor(&objective->measured[i], objective->weights[i], by);
  const FlowState start = initial_state(objective);
  return add_instant(objective, AT_START, &start, by, error) &&
         add_external(objective, true, &start, by.values, error);
}

bool objective_add_end(const Objective *objective, const FlowState *state, StateBars by,
                       Error *error) {
  return add_instant(objective, AT_END, state, by, error) &&
         add_external(objective, false, state, by.values, error);
}

bool objective_add_running(const Objective *objective, const FlowState *state, bool final,
                           StateBars by, Error *error) {
  for (int i = 0; i < objective->count; i++) {
    const MeasuredTerm *measured = measured_at(objective, i, OVER_TIME);
    if (!measured) continue;
    const double *window = measured->integrand->numbers->window;
    const double share = time_integral_last_step(window, &state->clock).later +
                         (final ? 0 : time_integral_next_step(window, &state->clock).earlier);
    if (!add_term(objective, measured, state, share, by, error)) return false;
  }
  return state->clock.step == 0 || add_external(objective, true, state, by.values, error);
}

bool objective_add_rate(const Objective *objective, const FlowState *state, StateBars by,
                        Error *error) {
  for (int i = 0; i < objective->count; i++) {
    const MeasuredTerm *measured = measured_at(objective, i, OVER_TIME);
    if (!measured) continue;
    const StepShares step =
        time_integral_last_step(measured->integrand->numbers->window, &state->clock);
    if (!add_term(objective, measured, state, (step.earlier + step.later) / state->clock.dt[1], by,
                  error))
      return false;
  }
  if (!goal_of(objective)->external.summed) return true;
  const size_t size = objective->design->flow->operators->whole.field_size;
  vector_zero(size, objective->load);
  if (!add_external(objective, true, state, objective->load, error)) return false;
  vector_add(size, 1 / state->clock.dt[1], objective->load, by.values);
  return true;
}

bool objective_add_costs(const Objective *objective, double *gradient, Error *error) {
  for (int i = 0; i < objective->count; i++) {
    Integrand *integrand = objective->measured[i].integrand;
    if (integrand && integrand->methods->differentiate_control && objective->weights[i] != 0 &&
        !integrand->methods->differentiate_control(integrand, objective->weights[i], gradient,
                                                   error))
      return false;
  }
  return true;
}
