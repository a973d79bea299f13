#include "adjoint/gradient/gradient.h"

#include <inttypes.h>
#include <math.h>

#include "adjoint/controls/orientation.h"
#include "base/clock.h"
#include "base/vector.h"

bool gradient_step_back(Gradient *gradient, Error *error) {
  Adjoint *adjoint = gradient->adjoint;
  const FlowState *state = &gradient->sweep->state;
  const Clock *clock = &state->clock;
  const double start = clock_seconds();
  if (!adjoint->methods->step(adjoint, state, error)) return error_mark_inevitable(error);
  const double norm = adjoint->methods->norm(adjoint, state);
  gradient->adjoint_seconds += clock_seconds() - start;
  gradient->timed_steps++;
  if (!isfinite(norm)) {
    error_set(error, ERROR_RUN,
              "the adjoint diverged while reversing step %" PRId64 "; shorten the run or lower dt",
              clock->step + 1);
    return error_mark_inevitable(error);
  }
  const GradientObserver *observer = &gradient->observer;
  return !observer->reversed || observer->reversed(observer->context, clock, norm, error);
}

static bool step_back(void *gradient, Error *error) {
  return gradient_step_back(gradient, error);
}

static bool see(void *context, Error *error) {
  const Gradient *gradient = context;
  return objective_see(gradient->objective, &gradient->sweep->state, error);
}

static bool build(Gradient *gradient, const Goal *goal, const double *initial, Error *error) {
  Sweep *sweep = gradient->sweep;
  const Flow *flow = sweep->flow;
  if (!design_create(flow, goal, initial, &gradient->design, error) ||
      !orientation_check(gradient->design, error) ||
      !objective_create(gradient->design, true, &gradient->objective, error) ||
      !(gradient->steady
            ? adjoint_create_steady(gradient->steady, gradient->objective, &gradient->adjoint,
                                    error)
            : adjoint_create(flow, goal->method, gradient->objective, &gradient->adjoint, error)))
    return false;
  if (gradient->adjoint->reads_solves) flow_state_keep_solves(&sweep->state, PART_TAPED);
  if (gradient->adjoint->reads_forces) flow_state_keep_forces(&sweep->state, PART_TAPED);
  gradient->result = pool_doubles(&gradient->pool, gradient->design->size);
  return pool_agree(&gradient->pool, flow->space->mesh->comm, error) &&
         pool_agree(sweep->pool, flow->space->mesh->comm, error);
}

bool gradient_create_bare(Sweep *sweep, Steady *steady, const Goal *goal, const double *initial,
                          Gradient **created, Error *error) {
  Gradient *gradient = *created =
      pool_create_owner(sweep->flow->space->mesh->comm, sizeof *gradient, error);
  if (!gradient) return false;
  gradient->sweep = sweep;
  gradient->steady = steady;
  if (build(gradient, goal, initial, error)) return true;
  gradient_destroy(created);
  return false;
}

bool gradient_keep_states(Gradient *gradient, ckpt_options options, Error *error) {
  const Reversal reversal = {step_back, gradient, &gradient->adjoint->parts, see,
                             &gradient->objective->parts};
  if (trajectory_init(&gradient->trajectory, gradient->sweep, reversal, options, error))
    return true;
  trajectory_free(&gradient->trajectory);
  return false;
}

bool gradient_create(Sweep *sweep, const Goal *goal, const double *initial, ckpt_options options,
                     Gradient **created, Error *error) {
  if (!gradient_create_bare(sweep, NULL, goal, initial, created, error)) return false;
  if (gradient_keep_states(*created, options, error)) return true;
  gradient_destroy(created);
  return false;
}

void gradient_destroy(Gradient **gradient) {
  if (!*gradient) return;
  trajectory_free(&(*gradient)->trajectory);
  adjoint_destroy(&(*gradient)->adjoint);
  objective_destroy(&(*gradient)->objective);
  design_destroy(&(*gradient)->design);
  pool_free(&(*gradient)->pool);
  *gradient = NULL;
}

bool gradient_forward(Gradient *gradient, Error *error) {
  const double *initial = gradient->design->initial;
  FlowState *state = &gradient->sweep->state;
  flow_start(gradient->sweep->flow, state, initial);
  return objective_start(gradient->objective, state, error) &&
         (gradient->steady ? steady_find(gradient->steady, initial, state, error)
                           : trajectory_forward(&gradient->trajectory, initial, error)) &&
         objective_finish(gradient->objective, state, error);
}

static bool start_adjoint(Gradient *gradient, Error *error) {
  gradient->timed_steps = 0;
  gradient->adjoint_seconds = 0;
  return adjoint_start_from_objective(gradient->adjoint, &gradient->sweep->state, error);
}

static bool select_objective(const Gradient *gradient, Error *error) {
  return objective_select(gradient->objective, gradient->design->goal.term_count - 1, error);
}

bool gradient_start_adjoint(Gradient *gradient, Error *error) {
  return select_objective(gradient, error) && start_adjoint(gradient, error);
}

// A resumed sweep starts in the same way, and then has the adjoint's parts loaded over that start.
static bool sweep_back(Gradient *gradient, Error *error) {
  const Adjoint *adjoint = gradient->adjoint;
  if (!start_adjoint(gradient, error) ||
      (!gradient->steady && !trajectory_reverse(&gradient->trajectory, error)))
    return false;
  adjoint->methods->finish(adjoint, adjoint->sensitivity.initial);
  return true;
}

static bool finish(Gradient *gradient, Error *error) {
  const Objective *objective = gradient->objective;
  const Sensitivity *by = &gradient->adjoint->sensitivity;
  if (!objective_add_start(objective, (StateBars){by->initial, NULL, by->shape}, error) ||
      !sensitivity_finish(by, objective->slopes, gradient->result, error) ||
      !objective_add_costs(objective, gradient->result, error))
    return error_mark_inevitable(error);
  if (isfinite(design_dot(gradient->design, gradient->result, gradient->result))) return true;
  error_set(error, ERROR_RUN, "the gradient is too large to represent");
  return error_mark_inevitable(error);
}

bool gradient_reverse(Gradient *gradient, Error *error) {
  return select_objective(gradient, error) && sweep_back(gradient, error) &&
         finish(gradient, error);
}

bool gradient_of_term(Gradient *gradient, int term, Error *error) {
  const Adjoint *adjoint = gradient->adjoint;
  if (!objective_select(gradient->objective, term, error)) return false;
  if (gradient->design->goal.terms[term].timing != AT_START)
    return sweep_back(gradient, error) && finish(gradient, error);
  parts_zero(&adjoint->parts, 0);
  vector_zero(adjoint->flow->operators->whole.field_size, adjoint->sensitivity.initial);
  return finish(gradient, error);
}
