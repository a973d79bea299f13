#include "adjoint/gradient/tangent_run.h"

#include "base/vector.h"

bool tangent_run_init(TangentRun *self, Sweep *sweep, const Objective *objective, Error *error) {
  const Operators *operators = sweep->flow->operators;
  MPI_Comm comm = operators->whole.mesh->comm;
  *self = (TangentRun){.sweep = sweep, .objective = objective};
  if (!tangent_create(sweep->flow, &self->tangent, error)) return false;
  Pool *pool = &self->tangent->pool;
  double **fields[] = {&self->initial, &self->source, &self->boundary, &self->load};
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    *fields[i] = pool_doubles(pool, operators->whole.field_size);
  self->pressure = pool_doubles(pool, operators->whole.pressure_size);
  self->diffusivity = pool_doubles(pool, operators->field_count);
  if (objective->design->reaches & REACHES_DIFFUSIVITY) flow_state_keep_solves(&sweep->state, 0);
  return pool_agree(pool, comm, error) && pool_agree(sweep->pool, comm, error);
}

void tangent_run_free(TangentRun *self) {
  tangent_destroy(&self->tangent);
}

bool tangent_run_follow(const TangentRun *self, int64_t steps, double *derivative, Error *error) {
  const Space *space = &self->sweep->flow->operators->whole;
  const FlowState *change = &self->tangent->state;
  FlowState *state = &self->sweep->state;
  flow_start(self->sweep->flow, state, self->objective->design->initial);
  tangent_start(self->tangent, self->initial);
  *derivative = 0;
  for (int64_t step = 0;; step++) {
    vector_zero(space->field_size, self->load);
    vector_zero(space->pressure_size, self->pressure);
    const StateBars by = {self->load, self->pressure, NULL};
    if ((step == 0 && !objective_add_start(self->objective, by, error)) ||
        (step == steps && !objective_add_end(self->objective, state, by, error)) ||
        !objective_add_running(self->objective, state, step == steps, by, error))
      return false;
    *derivative += mesh_sum(space->mesh,
                            vector_dot(space->field_size, self->load, change->values) +
                                vector_dot(space->pressure_size, self->pressure, change->pressure));
    if (step == steps) return true;
    if ((self->revise && !self->revise(self->context, error)) ||
        !tangent_step(self->tangent, state, error) || !watch_poll(&self->watch, error))
      return false;
  }
}
