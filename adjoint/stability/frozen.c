#include "adjoint/stability/frozen.h"

#include "adjoint/controls/directions.h"
#include "sem/stepping/flow_rate.h"

enum { NOISE_SEED = 1 };

bool frozen_init(Frozen *frozen, const Flow *flow, const FlowState *base, Error *error) {
  *frozen = (Frozen){.flow = flow_tightened(flow), .base = *base};
  for (int j = 0; j < 2; j++)
    if (base->older_values[j]) frozen->base.older_values[j] = base->values;
  return tangent_create(&frozen->flow, &frozen->tangent, error) &&
         adjoint_create(&frozen->flow, ADJOINT_DISCRETE, NULL, &frozen->adjoint, error);
}

void frozen_free(Frozen *frozen) {
  adjoint_destroy(&frozen->adjoint);
  tangent_destroy(&frozen->tangent);
}

bool frozen_project(const Frozen *frozen, double *values, Error *error) {
  double impulse = 0;
  return flow_project(&frozen->flow, values, error) &&
         flow_rate_project(&frozen->flow, values, &impulse, error);
}

bool frozen_noise(const Frozen *frozen, double *values, Error *error) {
  direction_rough(&frozen->flow.operators->whole, NOISE_SEED, values);
  operators_mask(frozen->flow.operators, values);
  return frozen_project(frozen, values, error);
}

static bool blame_step(Error *error) {
  error_prefix(error, "in the linearized flow: ");
  return error_mark_inevitable(error);
}

bool frozen_advance(const Frozen *frozen, int64_t steps, Error *error) {
  for (int64_t step = 0; step < steps; step++)
    if (!tangent_step_frozen(frozen->tangent, &frozen->base, error)) return blame_step(error);
  return true;
}

bool frozen_reverse(const Frozen *frozen, int64_t steps, int64_t state, Error *error) {
  const double dt = frozen->flow.stepping.dt;
  FlowState view = frozen->base; // the same arrays, as the state of each step in turn
  for (int64_t step = state + steps - 1; step >= state; step--) {
    view.clock = (Clock){step, frozen->base.clock.time, {dt, dt, dt}};
    if (!frozen->adjoint->methods->step(frozen->adjoint, &view, error)) return blame_step(error);
  }
  return true;
}
