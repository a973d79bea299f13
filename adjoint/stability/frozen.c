#include "adjoint/stability/frozen.h"

#include "adjoint/controls/directions.h"

enum { NOISE_SEED = 1 };

bool frozen_init(Frozen *frozen, Flow *flow, Error *error) {
  *frozen = (Frozen){.flow = flow};
  solver_tighten(flow->solver); // a Krylov method needs an operator that is linear
  return tangent_create(flow, &frozen->tangent, error) &&
         adjoint_create(flow, ADJOINT_DISCRETE, NULL, &frozen->adjoint, error);
}

void frozen_free(Frozen *frozen) {
  adjoint_destroy(&frozen->adjoint);
  tangent_destroy(&frozen->tangent);
}

bool frozen_noise(const Frozen *frozen, double *field, Error *error) {
  direction_rough(frozen->flow->space, NOISE_SEED, field);
  boundary_mask(&frozen->flow->boundary, field);
  return flow_project(frozen->flow, field, error);
}

static bool blame_step(Error *error) {
  error_prefix(error, "in the linearized flow: ");
  return error_mark_inevitable(error);
}

bool frozen_advance(const Frozen *frozen, int64_t steps, Error *error) {
  for (int64_t step = 0; step < steps; step++)
    if (!tangent_step_frozen(frozen->tangent, frozen->flow->problem.stepping.dt, error))
      return blame_step(error);
  return true;
}

bool frozen_reverse(const Frozen *frozen, int64_t steps, int64_t state, Error *error) {
  const Stepping *stepping = &frozen->flow->problem.stepping;
  const double dt = stepping->dt;
  for (int64_t step = state + steps - 1; step >= state; step--) {
    frozen->flow->state.clock = (Clock){step, stepping->start_time, {dt, dt, dt}};
    if (!frozen->adjoint->methods->step(frozen->adjoint, error)) return blame_step(error);
  }
  return true;
}
