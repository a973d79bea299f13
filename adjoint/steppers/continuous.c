// The continuous adjoint: backward in time, with the flow's own scheme and zero boundary values,
//
//   -da/dt - u . grad a + (grad u)' a - nu lap a + grad q = dj/du,   div a = -dj/dp,
//
// where j is the integrand of an objective that is a time integral.
//
// The term u . grad a is integrated by parts. That makes the convective terms the transpose of the
// flow's, and gives an outflow its natural condition, which has (u . n) a in it.
#include "adjoint/steppers/adjoint.h"
#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

// A run's last step may be cut very short to meet the end time. Extrapolating from so short a step
// over a long one would magnify its error, so the scheme starts up again instead.
static const double STEEPEST_GROWTH = 2;

typedef struct {
  Adjoint adjoint;
  FlowState state;
  double *convected;  // the explicit terms of the present level, a load
  double *divergence; // dj/dp over the step to reverse next, or NULL
} Continuous;

static bool allocate(Adjoint *adjoint, Error *error) {
  (void)error;
  Continuous *self = (Continuous *)adjoint;
  const Flow *flow = adjoint->flow;
  StateParts *parts = &adjoint->parts;
  flow_state_init(&self->state, &adjoint->pool, flow->space, &flow->problem.stepping);
  for (const StatePart *part = self->state.parts.items;
       part < self->state.parts.items + self->state.parts.count; part++)
    parts_add(parts, part->name, part->data, part->bytes);
  self->convected = parts_add_doubles(parts, &adjoint->pool, "convected", flow->space->field_size);
  if (adjoint->running)
    self->divergence =
        parts_add_doubles(parts, &adjoint->pool, "divergence", flow->space->pressure_size);
  return true;
}

// The terms of the step that led to the flow's present state.
static bool take_explicit_terms(const Continuous *self, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Objective *objective = self->adjoint.running;
  const Clock *clock = &flow->state.clock;
  vector_zero(flow->space->field_size, self->convected);
  if (clock->step == 0) return true;
  convection_transpose_subtract(flow->convection, flow->state.velocity, self->state.velocity,
                                self->convected);
  if (!objective) return true;
  const StepShares shares =
      time_integral_last_step(objective->design->goal.coefficients.window, clock);
  vector_zero(flow->space->pressure_size, self->divergence);
  return objective_add_derivatives(objective, (shares.earlier + shares.later) / clock->dt[1],
                                   self->convected, self->divergence, error);
}

// Left to the first steps, projecting a(T) would take a pulse of pressure that their changing order
// gets wrong. Only the boundary feels it.
static bool project_start(Continuous *self, const double *by_final, Error *error) {
  Flow *flow = self->adjoint.flow;
  const Sensitivity *by = &self->adjoint.sensitivity;
  vector_copy(flow->space->field_size, by_final, by->scratch);
  if (!flow_project_to(flow, self->state.velocity, (StepData){.divergence = self->divergence},
                       error))
    return false;
  divergence_transpose_add(flow->space, -1, flow->potential, by->scratch);
  return sensitivity_add_boundary(by, 1, by->scratch, flow->state.clock.time, error);
}

static bool start(Adjoint *adjoint, const double *by_final, Error *error) {
  Continuous *self = (Continuous *)adjoint;
  flow_state_reset(&self->state, 0, by_final);
  boundary_load_to_field(&adjoint->flow->boundary, self->state.velocity, self->state.velocity);
  return take_explicit_terms(self, error) &&
         (!adjoint->sensitivity.boundary || project_start(self, by_final, error));
}

// The time integrals of a, of -grad a : grad u, and of the adjoint's traction. That is taken as
// what its equation leaves over on the boundary, which is more accurate than a derivative there.
static bool integrate(const Continuous *self, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Space *space = flow->space;
  const Sensitivity *by = &self->adjoint.sensitivity;
  const double dt = flow->state.clock.dt[0], time = flow->state.clock.time;
  if (by->force && !sensitivity_add_force(by, dt, self->state.velocity, time, error)) return false;
  if (by->viscosity) {
    vector_zero(space->field_size, by->scratch);
    stiffness_add(space, dt, flow->state.velocity, by->scratch);
    *by->viscosity -= vector_dot(space->field_size, self->state.velocity, by->scratch);
  }
  if (!by->boundary) return true;
  vector_copy(space->field_size, self->convected, by->scratch);
  boundary_add_stiffness(&flow->boundary, -flow->problem.viscosity, self->state.velocity,
                         by->scratch);
  divergence_transpose_add(space, 1, self->state.pressure, by->scratch);
  return sensitivity_add_boundary(by, dt, by->scratch, flow_time_after(flow, &flow->state.clock),
                                  error);
}

static bool step(Adjoint *adjoint, Error *error) {
  Continuous *self = (Continuous *)adjoint;
  Clock *clock = &self->state.clock;
  clock->dt[0] = adjoint->flow->state.clock.dt[0];
  if (clock->dt[0] > STEEPEST_GROWTH * clock->dt[1]) flow_state_forget(&self->state);
  return flow_advance(adjoint->flow, &self->state, self->convected,
                      (StepData){.divergence = self->divergence}, error) &&
         take_explicit_terms(self, error) && integrate(self, error);
}

static double norm(const Adjoint *adjoint) {
  return space_norm(adjoint->flow->space, ((const Continuous *)adjoint)->state.velocity);
}

static void finish(const Adjoint *adjoint, double *by_initial) {
  space_weigh(adjoint->flow->space, 1, ((const Continuous *)adjoint)->state.velocity, by_initial);
}

const AdjointMethods CONTINUOUS_ADJOINT = {sizeof(Continuous), allocate, start, step, norm, finish};
