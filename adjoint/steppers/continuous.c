// The continuous adjoint: backward in time, with the flow's own scheme and zero boundary values,
//
//   -da/dt - u . grad a + (grad u)' a - nu lap a + grad q = dj/du,   div a = -dj/dp,
//
// where j is the integrand of an objective that is a time integral. A scalar T has an adjoint b
// that is transported likewise, and adds b grad T on the left. At a fixed flow rate, a has a
// driving force of its own, which keeps its mean at zero.
//
// The term u . grad a is integrated by parts. That makes the convective terms the transpose of the
// flow's, and gives an outflow its natural condition, which has (u . n) a in it.
#include "adjoint/steppers/adjoint.h"
#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/stepping/explicit_terms.h"
#include "sem/stepping/flow_rate.h"

// A run's last step may be cut very short to meet the end time. Extrapolating from so short a step
// over a long one would magnify its error, so the scheme starts up again instead.
static const double STEEPEST_GROWTH = 2;

typedef struct {
  Adjoint adjoint;
  FlowState state;
  double *convected;  // the explicit terms of the present level, a load
  double *divergence; // dj/dp over the step to reverse next, or NULL
} Continuous;

static void declare(Adjoint *adjoint) {
  Continuous *self = (Continuous *)adjoint;
  StateParts *parts = &adjoint->parts;
  flow_state_init(&self->state, &adjoint->pool, parts->layout, &adjoint->flow->stepping);
  flow_keep_history(adjoint->flow, &self->state.parts, LINEAR_HISTORY, &self->state.history);
  parts_include(parts, &self->state.parts);
  self->convected = parts_add_fields(parts, (PartType){"convected", .kind = PART_LOAD});
  if (adjoint->running)
    self->divergence = parts_add_pressure(parts, (PartType){.name = "divergence"});
  adjoint->values = self->state.values;
}

// The terms of the step that led to a state of the flow.
static bool take_explicit_terms(const Continuous *self, const FlowState *state, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Objective *objective = self->adjoint.running;
  vector_zero(flow->operators->whole.field_size, self->convected);
  if (state->clock.step == 0) return true;
  explicit_terms_transpose(flow, state, self->state.values, self->convected, NULL);
  if (!objective) return true;
  vector_zero(flow->space->pressure_size, self->divergence);
  return objective_add_rate(objective, state, (StateBars){self->convected, self->divergence, NULL},
                            error);
}

// Left to the first steps, projecting a(T) would take a pulse of pressure that their changing order
// gets wrong. Only the boundary and the flow rate feel it.
static bool project_start(Continuous *self, double time, const double *by_final, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Sensitivity *by = &self->adjoint.sensitivity;
  vector_copy(flow->operators->whole.field_size, by_final, by->scratch);
  if (!flow_project_to(flow, self->state.velocity, (StepData){.divergence = self->divergence},
                       error))
    return false;
  divergence_transpose_add(flow->space, -1, flow->work.potential, by->scratch);
  double impulse = 0;
  if (!flow_rate_project(flow, 0, self->state.velocity, &impulse, error)) return false;
  flow_rate_add_pulse(flow, impulse, by->scratch);
  if (by->flow_rate) *by->flow_rate += flow_rate_derivative(flow, impulse);
  return !by->boundary || sensitivity_add_boundary(by, 1, by->scratch, time, error);
}

static bool start(Adjoint *adjoint, const FlowState *final, const double *by_final, Error *error) {
  Continuous *self = (Continuous *)adjoint;
  flow_state_reset(&self->state, 0, by_final);
  operators_load_to_field(adjoint->flow->operators, self->state.values, self->state.values);
  return take_explicit_terms(self, final, error) &&
         (!(adjoint->sensitivity.boundary || adjoint->sensitivity.flow_rate) ||
          project_start(self, final->clock.time, by_final, error));
}

// The time integrals of a, of -grad a : grad u, of the driving force, and of the adjoint's
// traction. That is taken as what its equation leaves over on the boundary, which is more accurate
// than a derivative there.
static bool integrate(const Continuous *self, const FlowState *state, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Sensitivity *by = &self->adjoint.sensitivity;
  const double dt = state->clock.dt[0], later = stepping_time_after(&flow->stepping, &state->clock);
  if (by->source && !sensitivity_add_source(by, dt, self->state.values, state, error)) return false;
  if (by->diffusivity) {
    operators_apply_stiffness(flow->operators, dt, state->values, by->scratch);
    sensitivity_add_diffusivity(by, self->state.values, by->scratch);
  }
  if (by->flux && !sensitivity_add_flux(by, dt, self->state.values, state->values, later, error))
    return false;
  if (by->flow_rate) *by->flow_rate += flow_rate_derivative(flow, dt * self->state.driving_force);
  if (!by->boundary) return true;
  vector_copy(flow->operators->whole.field_size, self->convected, by->scratch);
  flow_data_lift(flow->data, self->state.values, by->scratch);
  divergence_transpose_add(flow->space, 1, self->state.pressure, by->scratch);
  flow_rate_add_force(flow, &self->state, by->scratch);
  return sensitivity_add_boundary(by, dt, by->scratch, later, error);
}

static bool step(Adjoint *adjoint, const FlowState *state, Error *error) {
  Continuous *self = (Continuous *)adjoint;
  Clock *clock = &self->state.clock;
  clock->dt[0] = state->clock.dt[0];
  if (clock->dt[0] > STEEPEST_GROWTH * clock->dt[1]) flow_state_forget(&self->state);
  return flow_advance(adjoint->flow, &self->state, self->convected,
                      (StepData){.divergence = self->divergence, .base = state->velocity}, error) &&
         take_explicit_terms(self, state, error) && integrate(self, state, error);
}

static double norm(const Adjoint *adjoint, const FlowState *state) {
  (void)state;
  return space_norm(&adjoint->flow->operators->whole, adjoint->values);
}

static void finish(const Adjoint *adjoint, double *by_initial) {
  space_weigh(&adjoint->flow->operators->whole, 1, adjoint->values, by_initial);
}

const AdjointMethods CONTINUOUS_ADJOINT = {sizeof(Continuous), declare, start, step, norm, finish};
