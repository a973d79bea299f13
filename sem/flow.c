#include "sem/flow.h"

#include <inttypes.h>
#include <math.h>

#include "base/vector.h"
#include "sem/cfl.h"
#include "sem/divergence.h"

// How much longer than the last a variable step may be.
static const double STEP_GROWTH = 1.2;

static bool evaluate_force(Flow *flow, double time, Error *error) {
  if (!space_sample(flow->space, &flow->problem.force, time, flow->force, error)) return false;
  space_weigh(flow->space, 1, flow->force, flow->force);
  return true;
}

bool flow_create(const Space *space, const Problem *problem, Flow **created, Error *error) {
  Flow *flow = *created = pool_create_owner(space->mesh->comm, sizeof *flow, error);
  if (!flow) return false;
  Pool *pool = &flow->pool;
  flow->space = space;
  flow->problem = *problem;
  flow->convection = convection_create(pool, space, problem->dealias);
  flow->courant = cfl_create_metric(pool, space);
  flow->force = problem->force.evaluate ? pool_doubles(pool, space->velocity_size) : NULL;
  flow->load = pool_doubles(pool, space->velocity_size);
  flow->potential = pool_doubles(pool, space->pressure_size);
  flow_state_init(&flow->state, pool, space, &problem->stepping);

  // Steady data is evaluated here alone. Boundary values are first needed a step after the start.
  const double start = problem->stepping.start_time;
  if (boundary_init(&flow->boundary, pool, space, problem, error) &&
      boundary_evaluate(&flow->boundary, start + problem->stepping.dt, error) &&
      (!flow->force || evaluate_force(flow, start, error)) &&
      solver_create(&flow->boundary, problem, &flow->solver, error))
    return true;
  flow_destroy(created);
  return false;
}

void flow_destroy(Flow **flow) {
  if (!*flow) return;
  solver_destroy(&(*flow)->solver);
  pool_free(&(*flow)->pool);
  *flow = NULL;
}

double flow_cfl_rate(const Flow *flow) {
  return cfl_rate(flow->space, flow->courant, flow->state.velocity);
}

void flow_repeat_steps(Flow *flow, int64_t count, const double *sizes) {
  flow->problem.stepping.stop = STOP_AT_STEP;
  flow->problem.stepping.steps = count;
  flow->recorded_steps = sizes;
}

static double next_step(const Flow *flow) {
  const Stepping *stepping = &flow->problem.stepping;
  const Clock *clock = &flow->state.clock;
  if (!stepping->variable) return stepping->dt;
  if (flow->recorded_steps && clock->step < stepping->steps)
    return flow->recorded_steps[clock->step];
  double dt = fmin(stepping->dt, stepping->target_cfl / flow_cfl_rate(flow));
  if (clock->step > 0) dt = fmin(dt, STEP_GROWTH * clock->dt[1]);
  const bool ahead = stepping->stop == STOP_AT_TIME && !stepping_has_ended(stepping, clock->time);
  return ahead ? fmin(dt, stepping->end_time - clock->time) : dt;
}

void flow_start(Flow *flow, const double *velocity) {
  flow_state_reset(&flow->state, flow->problem.stepping.start_time, velocity);
  flow->state.clock.dt[0] = next_step(flow);
}

static bool project(Flow *flow, double *field, bool moving, Error *error) {
  const Space *space = flow->space;
  vector_zero(space->pressure_size, flow->potential);
  divergence_add(space, 1, field, flow->potential);
  if (!solver_pressure(flow->solver, (PressureSolve){field, moving, NULL}, flow->potential, error))
    return false;
  vector_zero(space->velocity_size, flow->load);
  divergence_transpose_add(space, 1, flow->potential, flow->load);
  space_assemble(space, flow->load);
  const double *restrict inverse_mass = flow->boundary.free_inverse_mass;
  const double *restrict load = flow->load;
  for (size_t i = 0; i < space->velocity_size; i++) field[i] -= inverse_mass[i] * load[i];
  return true;
}

bool flow_project(Flow *flow, double *field, Error *error) {
  return project(flow, field, false, error);
}

bool flow_advance(Flow *flow, FlowState *state, double *load, bool moving, Error *error) {
  const Space *space = flow->space;
  const StepWeights weights = multistep_weights(&state->clock, state->order);

  // (beta B + nu A) u* = sum over the levels of (b B u / dt + c f) + D' p*
  flow_state_sum_levels(state, &weights, load);
  flow_state_extrapolate_pressure(state, &weights);
  divergence_transpose_add(space, 1, state->pressure, load);
  const VelocitySolve solve = {weights.beta, flow->problem.viscosity, moving, state->velocity};
  if (!solver_velocity(flow->solver, solve, load, state->velocity, error)) return false;

  // E phi = D u*;  u = u* - M B^-1 D' phi;  p = p* - beta phi
  if (!project(flow, state->velocity, moving, error)) return false;
  vector_add(space->pressure_size, -weights.beta, flow->potential, state->pressure);
  state->clock = clock_after(state->clock);
  return true;
}

bool flow_step(Flow *flow, Error *error) {
  const Stepping *stepping = &flow->problem.stepping;
  FlowState *state = &flow->state;
  // A product does not gather rounding errors, as a sum of fixed steps would.
  const double later = stepping->variable
                           ? state->clock.time + state->clock.dt[0]
                           : stepping->start_time + (double)(state->clock.step + 1) * stepping->dt;
  if ((flow->problem.force.unsteady && !evaluate_force(flow, state->clock.time, error)) ||
      (flow->boundary.unsteady && !boundary_evaluate(&flow->boundary, later, error))) {
    error->kind = ERROR_RUN; // too late to be refused as bad input
    return false;
  }

  // f = B force - C(u)
  if (flow->force)
    vector_copy(flow->space->velocity_size, flow->force, flow->load);
  else
    vector_zero(flow->space->velocity_size, flow->load);
  convection_subtract(flow->convection, state->velocity, flow->load);

  if (!flow_advance(flow, state, flow->load, true, error))
    return error_prefix(error, "step %" PRId64 ": ", state->clock.step + 1);
  state->clock.time = later;
  state->clock.dt[0] = next_step(flow);
  return true;
}
