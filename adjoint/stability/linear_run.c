#include "adjoint/stability/linear_run.h"

#include "base/vector.h"

static bool blame_step(Error *error) {
  error_prefix(error, "in the linearized flow: ");
  return error_mark_inevitable(error);
}

static bool step_forward(const LinearRun *self, const FlowState *base, Error *error) {
  return (tangent_step_frozen(self->tangent, base, error) || blame_step(error)) &&
         watch_poll(self->plan.watch, error);
}

static bool step_back(const LinearRun *self, const FlowState *base, Error *error) {
  return (self->adjoint->methods->step(self->adjoint, base, error) || blame_step(error)) &&
         watch_poll(self->plan.watch, error);
}

// A step's weights follow from its clock. From LEVELS on, they are those of the full order.
static Clock clock_of(const LinearRun *self, int64_t step, double time) {
  const double dt = self->base->flow.stepping.dt;
  return (Clock){step + (self->plan.repeats ? LEVELS : 0), time, {dt, dt, dt}};
}

bool linear_run_advance_frozen(const LinearRun *self, int64_t steps, Error *error) {
  for (int64_t step = 0; step < steps; step++)
    if (!step_forward(self, &self->frozen, error)) return false;
  return true;
}

bool linear_run_reverse_frozen(const LinearRun *self, int64_t steps, Error *error) {
  FlowState view = self->frozen; // the same arrays, as the state of each step in turn
  for (int64_t step = steps - 1; step >= 0; step--) {
    view.clock = clock_of(self, step, view.clock.time);
    if (!step_back(self, &view, error)) return false;
  }
  return true;
}

// The sweep's state, among the fields of the disturbances. Only subcycling reads older levels.
static const FlowState *take_present(LinearRun *self) {
  const FlowState *state = &self->plan.sweep->state;
  const size_t size = self->base->own->operators->whole.field_size;
  const int64_t step = state->clock.step;
  FlowState *present = &self->present;
  present->clock = self->plan.repeats ? clock_of(self, step, state->clock.time) : state->clock;
  vector_copy(size, state->values, present->values);
  for (int j = 0; j < 2 && present->older_values[j]; j++)
    vector_copy(size,
                self->plan.repeats && j >= step ? self->last_levels[j - step]
                                                : state->older_values[j],
                present->older_values[j]);
  return present;
}

static bool see_base(void *context, const Sweep *sweep, Error *error) {
  LinearRun *self = context;
  return self->carries_tangent && !sweep->finished ? step_forward(self, take_present(self), error)
                                                   : watch_poll(self->plan.watch, error);
}

static bool reverse_present(void *self, Error *error) {
  return step_back(self, take_present(self), error);
}

static bool run_base(LinearRun *self, bool carries_tangent, bool keep, Error *error) {
  const double *initial = self->base->values;
  self->carries_tangent = carries_tangent;
  self->is_kept = keep;
  return keep ? trajectory_forward(&self->trajectory, initial, error)
              : sweep_run(self->plan.sweep, initial, error);
}

bool linear_run_advance(LinearRun *self, bool keep, Error *error) {
  return self->plan.sweep ? run_base(self, true, keep, error)
                          : linear_run_advance_frozen(self, self->plan.steps, error);
}

bool linear_run_reverse(LinearRun *self, Error *error) {
  if (!self->plan.sweep) return linear_run_reverse_frozen(self, self->plan.steps, error);
  if (!self->is_kept && !run_base(self, false, true, error)) return false;
  self->is_kept = false;
  return trajectory_reverse(&self->trajectory, error);
}

static bool follow_base(LinearRun *self, Error *error) {
  const size_t size = base_flow_space(self->base)->field_size,
               own = self->base->own->operators->whole.field_size;
  Sweep *sweep = self->plan.sweep;
  FlowState *present = &self->present;
  *present = (FlowState){.order = self->frozen.order, .values = pool_doubles(&self->pool, size)};
  present->velocity = present->values;
  for (int j = 0; j < 2 && self->frozen.older_values[j]; j++) {
    present->older_values[j] = pool_doubles(&self->pool, size);
    self->last_levels[j] = pool_doubles(&self->pool, own);
    if (self->last_levels[j]) vector_copy(own, sweep->state.older_values[j], self->last_levels[j]);
  }
  sweep->observer = (SweepObserver){see_base, self};
  const Reversal reversal = {reverse_present, self, .parts = &self->adjoint->parts};
  return pool_agree(&self->pool, sweep->flow->space->mesh->comm, error) &&
         trajectory_init(&self->trajectory, sweep, reversal, self->plan.checkpoints, error);
}

bool linear_run_init(LinearRun *self, const BaseFlow *base, LinearRunPlan plan, Error *error) {
  const Flow *flow = &base->flow;
  *self = (LinearRun){.base = base, .plan = plan, .frozen = jacobian_base(flow, base->values)};
  self->frozen.order = flow->stepping.order;
  self->frozen.clock = clock_of(self, 0, flow->stepping.start_time);
  for (int j = 0; flow->subcycling && j + 1 < flow->stepping.order; j++)
    self->frozen.older_values[j] = base->values;
  return tangent_create(flow, &self->tangent, error) &&
         adjoint_create(flow, ADJOINT_DISCRETE, NULL, &self->adjoint, error) &&
         (!plan.sweep || follow_base(self, error));
}

void linear_run_free(LinearRun *self) {
  if (self->plan.sweep) self->plan.sweep->observer = (SweepObserver){0};
  trajectory_free(&self->trajectory);
  adjoint_destroy(&self->adjoint);
  tangent_destroy(&self->tangent);
  pool_free(&self->pool);
}
