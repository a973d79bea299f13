#include "adjoint/gradient.h"

#include <inttypes.h>
#include <math.h>

#include "adjoint/objective.h"
#include "base/clock.h"

bool gradient_step_back(Gradient *gradient, Error *error) {
  Adjoint *adjoint = gradient->adjoint;
  const Clock *clock = &adjoint->flow->state.clock;
  const double start = clock_seconds();
  if (!adjoint->methods->step(adjoint, error)) return error_mark_inevitable(error);
  const double norm = adjoint->methods->norm(adjoint);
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

static bool refuse_overflow(const char *what, Error *error) {
  error_set(error, ERROR_RUN, "the %s is too large to represent", what);
  return error_mark_inevitable(error);
}

bool gradient_create(Sweep *sweep, Goal goal, ckpt_options options, Gradient **created,
                     Error *error) {
  const Space *space = sweep->flow->space;
  MPI_Comm comm = space->mesh->comm;
  Gradient *gradient = *created = pool_create_owner(comm, sizeof *gradient, error);
  if (!gradient) return false;
  gradient->sweep = sweep;
  gradient->goal = goal;
  gradient->by_initial = pool_doubles(&gradient->pool, space->velocity_size);
  if (pool_agree(&gradient->pool, comm, error) &&
      adjoint_create(sweep->flow, goal.method, &gradient->adjoint, error) &&
      trajectory_init(&gradient->trajectory, sweep,
                      (Reversal){step_back, gradient, &gradient->adjoint->parts}, options, error))
    return true;
  gradient_destroy(created);
  return false;
}

void gradient_destroy(Gradient **gradient) {
  if (!*gradient) return;
  trajectory_free(&(*gradient)->trajectory);
  adjoint_destroy(&(*gradient)->adjoint);
  pool_free(&(*gradient)->pool);
  *gradient = NULL;
}

bool gradient_forward(Gradient *gradient, const double *initial, Error *error) {
  const Flow *flow = gradient->sweep->flow;
  if (!trajectory_forward(&gradient->trajectory, initial, error)) return false;
  const Endpoints ends = {flow->space, initial, flow->state.velocity};
  gradient->objective = objective_value(gradient->goal.objective, &ends);
  return isfinite(gradient->objective) || refuse_overflow("objective", error);
}

void gradient_start_adjoint(Gradient *gradient, const double *initial) {
  Adjoint *adjoint = gradient->adjoint;
  Flow *flow = adjoint->flow;
  const Endpoints ends = {flow->space, initial, flow->state.velocity};
  gradient->timed_steps = 0;
  gradient->adjoint_seconds = 0;
  objective_derivatives(gradient->goal.objective, &ends, gradient->by_initial, flow->load);
  boundary_mask(&flow->boundary, gradient->by_initial);
  parts_zero(&adjoint->parts);
  adjoint->methods->start(adjoint, flow->load);
}

// A resumed sweep starts in the same way, and then has the adjoint's parts loaded over that start.
bool gradient_reverse(Gradient *gradient, const double *initial, Error *error) {
  Adjoint *adjoint = gradient->adjoint;
  gradient_start_adjoint(gradient, initial);
  if (!trajectory_reverse(&gradient->trajectory, error)) return false;
  adjoint->methods->add_gradient(adjoint, gradient->by_initial);
  return isfinite(space_norm(adjoint->flow->space, gradient->by_initial)) ||
         refuse_overflow("gradient", error);
}
