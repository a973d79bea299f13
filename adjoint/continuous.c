// The continuous adjoint: backward in time, with the flow's own scheme and zero boundary values,
//
//   -da/dt - u . grad a + (grad u)' a - nu lap a + grad q = 0,   div a = 0.
//
// The term u . grad a is integrated by parts. That makes the convective terms the transpose of the
// flow's, and gives an outflow its natural condition, which has (u . n) a in it.
#include "adjoint/adjoint.h"
#include "base/vector.h"

// A run's last step may be cut very short to meet the end time. Extrapolating from so short a step
// over a long one would magnify its error, so the scheme starts up again instead.
static const double STEEPEST_GROWTH = 2;

typedef struct {
  Adjoint adjoint;
  FlowState state;
  double *convected; // the convective terms of the present level, a load
} Continuous;

static void allocate(Adjoint *adjoint) {
  Continuous *self = (Continuous *)adjoint;
  const Flow *flow = adjoint->flow;
  flow_state_init(&self->state, &adjoint->pool, flow->space, &flow->problem.stepping);
  adjoint->parts = self->state.parts;
  self->convected =
      parts_add_doubles(&adjoint->parts, &adjoint->pool, "convected", flow->space->velocity_size);
}

// The step from n + 1 to n needs u[n + 1]. Taking its terms a step early, while that velocity is at
// hand, spares running each step again.
static void convect(Continuous *self) {
  const Flow *flow = self->adjoint.flow;
  if (flow->state.clock.step == 0) return;
  vector_zero(flow->space->velocity_size, self->convected);
  convection_transpose_subtract(flow->convection, flow->state.velocity, self->state.velocity,
                                self->convected);
}

static void start(Adjoint *adjoint, const double *by_final) {
  Continuous *self = (Continuous *)adjoint;
  flow_state_reset(&self->state, 0, by_final);
  boundary_mask(&adjoint->flow->boundary, self->state.velocity);
  convect(self);
}

static bool step(Adjoint *adjoint, Error *error) {
  Continuous *self = (Continuous *)adjoint;
  Clock *clock = &self->state.clock;
  clock->dt[0] = adjoint->flow->state.clock.dt[0];
  if (clock->dt[0] > STEEPEST_GROWTH * clock->dt[1]) flow_state_forget(&self->state);
  if (!flow_advance(adjoint->flow, &self->state, self->convected, false, error)) return false;
  convect(self);
  return true;
}

static double norm(const Adjoint *adjoint) {
  return space_norm(adjoint->flow->space, ((const Continuous *)adjoint)->state.velocity);
}

static void add_gradient(Adjoint *adjoint, double *gradient) {
  vector_add(adjoint->flow->space->velocity_size, 1, ((Continuous *)adjoint)->state.velocity,
             gradient);
}

const AdjointMethods CONTINUOUS_ADJOINT = {sizeof(Continuous), allocate, start, step, norm,
                                           add_gradient};
