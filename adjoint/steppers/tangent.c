#include "adjoint/steppers/tangent.h"

#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

bool tangent_create(Flow *flow, Tangent **created, Error *error) {
  const Space *space = flow->space;
  Tangent *tangent = *created = pool_create_owner(space->mesh->comm, sizeof *tangent, error);
  if (!tangent) return false;
  tangent->flow = flow;
  flow_state_init(&tangent->state, &tangent->pool, space, &flow->problem.stepping);
  tangent->load = pool_doubles(&tangent->pool, space->field_size);
  tangent->implicit = pool_doubles(&tangent->pool, space->field_size);
  tangent->divergence = pool_doubles(&tangent->pool, space->pressure_size);
  if (pool_agree(&tangent->pool, space->mesh->comm, error)) return true;
  tangent_destroy(created);
  return false;
}

void tangent_destroy(Tangent **tangent) {
  if (*tangent) pool_free(&(*tangent)->pool);
  *tangent = NULL;
}

void tangent_start(Tangent *tangent, const double *change) {
  flow_state_reset(&tangent->state, tangent->flow->problem.stepping.start_time, change);
}

static void convect(Tangent *tangent, double dt) {
  const Flow *flow = tangent->flow;
  tangent->state.clock.dt[0] = dt;
  vector_zero(flow->space->field_size, tangent->load);
  convection_derivative_subtract(flow->convection, flow->state.velocity, tangent->state.velocity,
                                 tangent->load);
}

bool tangent_step_frozen(Tangent *tangent, double dt, Error *error) {
  convect(tangent, dt);
  return flow_advance(tangent->flow, &tangent->state, tangent->load, (StepData){0}, error);
}

bool tangent_step(Tangent *tangent, Error *error) {
  Flow *flow = tangent->flow;
  const Space *space = flow->space;
  const Perturbation change = tangent->perturbation;
  convect(tangent, flow->state.clock.dt[0]);
  if (change.force) space_add_weighed(space, 1, change.force, tangent->load);
  if (!flow_step(flow, error)) return false;

  // The changes of nu A u*, and of the boundary values, go to the right sides.
  vector_zero(space->field_size, tangent->implicit);
  vector_zero(space->pressure_size, tangent->divergence);
  if (change.viscosity != 0) {
    flow_unproject(flow, flow->potential, flow->load);
    stiffness_add(space, -change.viscosity, flow->load, tangent->implicit);
  }
  if (change.boundary) {
    boundary_add_stiffness(&flow->boundary, -flow->problem.viscosity, change.boundary,
                           tangent->implicit);
    divergence_add(space, 1, change.boundary, tangent->divergence);
  }
  const StepData data = {.load = tangent->implicit, .divergence = tangent->divergence};
  if (!flow_advance(flow, &tangent->state, tangent->load, data, error)) return false;
  if (change.boundary)
    boundary_add_patches(&flow->boundary, 1, change.boundary, tangent->state.velocity);
  return true;
}
