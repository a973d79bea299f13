#include "adjoint/gradient.h"

#include <inttypes.h>
#include <math.h>

#include "adjoint/objective.h"
#include "base/clock.h"
#include "base/parallel.h"

static MPI_Comm comm_of(const Gradient *gradient) {
  return gradient->sweep->flow->space->mesh->comm;
}

static int step_forward(void *context, int64_t step, bool replay) {
  (void)step;
  Gradient *gradient = context;
  return !(replay ? flow_step(gradient->sweep->flow, gradient->error)
                  : sweep_step(gradient->sweep, gradient->error));
}

static int step_back(void *context, int64_t step) {
  Gradient *gradient = context;
  Adjoint *adjoint = gradient->adjoint;
  const double start = clock_seconds();
  if (!adjoint->methods->step(adjoint, gradient->error)) return 1;
  const double norm = adjoint->methods->norm(adjoint);
  gradient->adjoint_seconds += clock_seconds() - start;
  if (!isfinite(norm))
    return !error_set(gradient->error, ERROR_RUN,
                      "the adjoint diverged while reversing step %" PRId64
                      "; shorten the run or lower dt",
                      step + 1);
  if (gradient->observer.reversed)
    gradient->observer.reversed(gradient->observer.context, &adjoint->flow->state.clock, norm);
  return 0;
}

static bool is_finished(void *context, int64_t state) {
  (void)state;
  return ((Gradient *)context)->sweep->finished;
}

static int agree(void *context, int64_t *values, int count) {
  return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, comm_of(context));
}

static void pass_event(void *context, const ckpt_event *event) {
  const GradientObserver *observer = &((Gradient *)context)->observer;
  if (observer->event) observer->event(observer->context, event);
}

// A callback that failed has filled in the error already.
static bool succeeded(const Gradient *gradient, ckpt_status status, Error *error) {
  if (status == CKPT_OK || status == CKPT_ERROR_CALLBACK) return status == CKPT_OK;
  return error_set(error, status == CKPT_ERROR_ARGUMENT ? ERROR_INPUT : ERROR_RUN,
                   "checkpointing: %s", ckpt_message(gradient->checkpoints));
}

static bool create_checkpoints(Gradient *gradient, ckpt_options options, Error *error) {
  const Flow *flow = gradient->sweep->flow;
  options.rank = parallel_rank(comm_of(gradient));
  options.ranks = parallel_size(comm_of(gradient));
  const ckpt_callbacks callbacks = {.context = gradient,
                                    .step = step_forward,
                                    .reverse = step_back,
                                    .finished = is_finished,
                                    .agree = agree,
                                    .event = pass_event};
  if (ckpt_create(&options, &callbacks, &gradient->checkpoints) != CKPT_OK)
    return error_set(error, ERROR_RUN, "checkpointing: out of memory");
  for (int i = 0; i < flow->state.parts.count; i++) {
    const StatePart *part = &flow->state.parts.items[i];
    const ckpt_region region = {.name = part->name,
                                .data = part->data,
                                .bytes = part->bytes,
                                .usage =
                                    CKPT_STEP_READS | CKPT_STEP_WRITES |
                                    (adjoint_reads(flow, part) ? CKPT_ADJOINT_READS_BEFORE : 0)};
    if (!succeeded(gradient, ckpt_add_region(gradient->checkpoints, &region), error)) return false;
  }
  return true;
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
      error_agree(comm, create_checkpoints(gradient, options, error), error))
    return true;
  gradient_destroy(created);
  return false;
}

void gradient_destroy(Gradient **gradient) {
  if (!*gradient) return;
  ckpt_destroy(&(*gradient)->checkpoints);
  adjoint_destroy(&(*gradient)->adjoint);
  pool_free(&(*gradient)->pool);
  *gradient = NULL;
}

bool gradient_forward(Gradient *gradient, const double *initial, Error *error) {
  const Flow *flow = gradient->sweep->flow;
  const int64_t steps = stepping_known_steps(&flow->problem.stepping);
  gradient->error = error;
  if (!sweep_start(gradient->sweep, initial, error) ||
      !succeeded(gradient,
                 ckpt_forward(gradient->checkpoints, steps < 0 ? CKPT_UNKNOWN_STEPS : steps),
                 error))
    return false;
  const Endpoints ends = {flow->space, initial, flow->state.velocity};
  gradient->objective = objective_value(gradient->goal.objective, &ends);
  return isfinite(gradient->objective) ||
         error_set(error, ERROR_RUN, "the objective is too large to represent");
}

bool gradient_reverse(Gradient *gradient, const double *initial, Error *error) {
  Adjoint *adjoint = gradient->adjoint;
  Flow *flow = adjoint->flow;
  const Endpoints ends = {flow->space, initial, flow->state.velocity};
  gradient->error = error;
  gradient->adjoint_seconds = 0;
  objective_derivatives(gradient->goal.objective, &ends, gradient->by_initial, flow->load);
  boundary_mask(&flow->boundary, gradient->by_initial);
  parts_zero(&adjoint->parts);
  adjoint->methods->start(adjoint, flow->load);
  if (!succeeded(gradient, ckpt_reverse(gradient->checkpoints), error)) return false;
  adjoint->methods->add_gradient(adjoint, gradient->by_initial);
  return isfinite(space_norm(flow->space, gradient->by_initial)) ||
         error_set(error, ERROR_RUN, "the gradient is too large to represent");
}
