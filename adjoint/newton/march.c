#include "adjoint/newton/march.h"

#include <math.h>

#include "sem/stepping/explicit_terms.h"

// The steps need to be stable, and not accurate.
enum { ORDER = 2 };
static const double CFL = 0.5;
// A shift that damps every mode by this exponent leaves nothing for further steps to gain.
static const double ENOUGH_DECAY = 4;

void march_init(March *self, Pool *pool, const Flow *flow, int steps, bool is_complex) {
  const size_t size = flow->operators->whole.field_size;
  *self =
      (March){*flow, flow->stepping.dt, steps, .load = pool_doubles(pool, size),
              .force = {pool_doubles(pool, size), is_complex ? pool_doubles(pool, size) : NULL}};
  self->flow.stepping.order = ORDER;
  for (int part = 0; part <= is_complex; part++) {
    FlowState *state = &self->states[part];
    flow_state_init(state, pool, flow->operators->layout, &self->flow.stepping);
    flow_keep_history(flow, &state->parts, LINEAR_HISTORY, &state->history);
  }
  self->values = (ComplexField){self->states[0].values, self->states[1].values};
}

void march_prepare(March *self, const FlowState *base, double complex shift) {
  const double rate = flow_cfl_rate(&self->flow, base->velocity) + 2 * cabs(shift);
  const double dt = self->flow.stepping.dt = fmin(self->longest_step, CFL / rate);
  self->base = base;
  self->shift = shift;
  self->steps = (int)fmin(self->most_steps, ceil(ENOUGH_DECAY / (fabs(creal(shift)) * dt)));
}

static bool step_part(March *self, bool transposed, const double *force, FlowState *state,
                      Error *error) {
  const Flow *flow = &self->flow;
  explicit_terms_linear(flow, self->base, transposed, state->values, self->load);
  space_add_weighed(&flow->operators->whole, 1, force, self->load);
  return flow_advance(flow, state, self->load, (StepData){.base = self->base->velocity}, error) ||
         error_mark_inevitable(error);
}

bool march_run(March *self, bool transposed, ComplexField rate, const Watch *watch, Error *error) {
  const size_t size = self->flow.operators->whole.field_size;
  const ComplexField force = self->force;
  for (int part = 0; part < 2; part++) {
    parts_zero(&self->states[part].parts, 0);
    self->states[part].clock.dt[0] = self->flow.stepping.dt;
  }
  for (int step = 0; step < self->steps; step++) {
    complex_field_copy(size, rate, force);
    complex_field_add(size, -self->shift, self->values, force);
    if (!step_part(self, transposed, force.real, &self->states[0], error) ||
        (force.imaginary &&
         !step_part(self, transposed, force.imaginary, &self->states[1], error)) ||
        !watch_poll(watch, error))
      return false;
  }
  return true;
}
