#include "sem/stepping/flow.h"

#include <inttypes.h>
#include <math.h>

#include "base/vector.h"
#include "sem/operators/cfl.h"
#include "sem/operators/divergence.h"
#include "sem/stepping/step_size.h"

static bool evaluate_force(Flow *flow, double time, Error *error) {
  if (!space_sample(flow->space, &flow->problem.force, time, flow->force, error)) return false;
  if (flow->force_change) vector_add(flow->space->field_size, 1, flow->force_change, flow->force);
  space_weigh(flow->space, 1, flow->force, flow->force);
  return true;
}

// Steady data is evaluated here alone. Boundary values are first needed a step after the start,
// which for a variable step may be far short of its ceiling.
static bool evaluate_data(Flow *flow, Error *error) {
  const Stepping *stepping = &flow->problem.stepping;
  const bool capped = stepping->variable && stepping->stop == STOP_AT_TIME;
  const double first =
      fmin(stepping->start_time + stepping->dt, capped ? stepping->end_time : INFINITY);
  const double soon = stepping->start_time + 1e-9 * (first - stepping->start_time);
  return (boundary_evaluate(&flow->boundary, first, error) ||
          (stepping->variable && boundary_evaluate(&flow->boundary, soon, error))) &&
         (!flow->force || evaluate_force(flow, stepping->start_time, error));
}

// At order 3 the pressure is extrapolated, and little is left to guess. Below that, its change is
// much like the last one.
static bool guesses_potential(const Flow *flow) {
  return !flow->solver->methods->exact && flow->state.order < 3;
}

static bool add_potential(Flow *flow, Error *error) {
  FlowState *state = &flow->state;
  if (!state->potential)
    state->potential =
        parts_add_doubles(&state->parts, &flow->pool, "potential", flow->space->pressure_size);
  return pool_agree(&flow->pool, flow->space->mesh->comm, error);
}

// A flow at rest sets no step. With no end time either, the only time that the problem has is that
// in which viscosity crosses the domain.
static double viscous_time(const Space *space, double viscosity) {
  return pow(space->volume, 2.0 / space->mesh->dimension) / viscosity;
}

bool flow_create(const Space *space, const Problem *problem, Flow **created, Error *error) {
  Flow *flow = *created = pool_create_owner(space->mesh->comm, sizeof *flow, error);
  if (!flow) return false;
  Pool *pool = &flow->pool;
  flow->space = space;
  flow->problem = *problem;
  if (problem->stepping.dt == 0)
    flow->problem.stepping.dt = viscous_time(space, problem->viscosity);
  flow->looks_ahead = true;
  flow->convection = convection_create(pool, space, problem->dealias);
  flow->courant = cfl_create_metric(pool, space);
  flow->force = function_is_zero(&problem->force) ? NULL : pool_doubles(pool, space->field_size);
  flow->load = pool_doubles(pool, space->field_size);
  flow->potential = pool_doubles(pool, space->pressure_size);
  flow->forecast = problem->stepping.variable ? pool_doubles(pool, space->field_size) : NULL;
  flow_state_init(&flow->state, pool, space, &problem->stepping);

  if (boundary_init(&flow->boundary, pool, space, problem, error) && evaluate_data(flow, error) &&
      solver_create(&flow->boundary, problem, &flow->solver, error) &&
      (!guesses_potential(flow) || add_potential(flow, error)))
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

bool flow_revise(Flow *flow, Revision revision, Error *error) {
  flow->problem.viscosity = revision.viscosity;
  flow->problem.density = revision.density;
  flow->force_change = revision.force;
  flow->boundary.change = revision.boundary;
  if (revision.force && !flow->force)
    flow->force = pool_doubles(&flow->pool, flow->space->field_size);
  return pool_agree(&flow->pool, flow->space->mesh->comm, error) && evaluate_data(flow, error);
}

bool flow_keep_potential(Flow *flow, Error *error) {
  flow->potential_is_wanted = true;
  return add_potential(flow, error);
}

double flow_cfl_rate(const Flow *flow) {
  return cfl_rate(flow->space, flow->courant, flow->state.velocity);
}

void flow_repeat_steps(Flow *flow, int64_t count, const double *sizes) {
  flow->problem.stepping.stop = STOP_AT_STEP;
  flow->problem.stepping.steps = count;
  flow->recorded_steps = sizes;
}

static double next_step(Flow *flow, double rate_before) {
  const Stepping *stepping = &flow->problem.stepping;
  const Clock *clock = &flow->state.clock;
  if (!stepping->variable) return stepping->dt;
  if (flow->recorded_steps && clock->step < stepping->steps)
    return flow->recorded_steps[clock->step];
  return step_size_choose(flow, rate_before);
}

void flow_start(Flow *flow, const double *velocity) {
  flow_state_reset(&flow->state, flow->problem.stepping.start_time, velocity);
  flow->state.clock.dt[0] = next_step(flow, 0);
}

bool flow_project_to(Flow *flow, double *field, StepData data, Error *error) {
  const Space *space = flow->space;
  vector_zero(space->pressure_size, flow->potential);
  if (data.divergence) vector_copy(space->pressure_size, data.divergence, flow->potential);
  divergence_add(space, 1, field, flow->potential);
  if (!solver_pressure(flow->solver, (PressureSolve){field, data.inhomogeneous, data.guess},
                       flow->potential, error))
    return false;
  vector_zero(space->field_size, flow->load);
  divergence_transpose_add(space, 1, flow->potential, flow->load);
  space_assemble(space, flow->load);
  const double *restrict inverse_mass = flow->boundary.free_inverse_mass;
  const double *restrict load = flow->load;
  for (size_t i = 0; i < space->field_size; i++) field[i] -= inverse_mass[i] * load[i];
  return true;
}

bool flow_project(Flow *flow, double *field, Error *error) {
  return flow_project_to(flow, field, (StepData){0}, error);
}

void flow_unproject(const Flow *flow, const double *potential, double *field) {
  vector_zero(flow->space->field_size, field);
  divergence_transpose_add(flow->space, 1, potential, field);
  boundary_load_to_field(&flow->boundary, field, field);
  vector_add(flow->space->field_size, 1, flow->state.velocity, field);
}

bool flow_advance(Flow *flow, FlowState *state, double *load, StepData data, Error *error) {
  const Space *space = flow->space;
  const StepWeights weights = multistep_weights(&state->clock, state->order);

  // (beta B + nu A) u* = sum over the levels of (b B u / dt + c f) + D' p*
  flow_state_sum_levels(state, &weights, load);
  flow_state_extrapolate_pressure(state, &weights);
  divergence_transpose_add(space, 1, state->pressure, load);
  if (data.load) vector_add(space->field_size, 1, data.load, load);
  const VelocitySolve solve = {weights.beta, flow->problem.viscosity, data.inhomogeneous,
                               state->velocity};
  if (!solver_velocity(flow->solver, solve, load, state->velocity, error)) return false;

  // E phi = D u*;  u = u* - M B^-1 D' phi;  p = p* - beta phi
  if (guesses_potential(flow) && state->clock.step >= LEVELS) data.guess = state->potential;
  if (!flow_project_to(flow, state->velocity, data, error)) return false;
  vector_add(space->pressure_size, -weights.beta, flow->potential, state->pressure);
  if (state->potential) vector_copy(space->pressure_size, flow->potential, state->potential);
  state->clock = clock_after(state->clock);
  return true;
}

// A product does not gather rounding errors, as a sum of fixed steps would.
double flow_time_after(const Flow *flow, const Clock *clock) {
  const Stepping *stepping = &flow->problem.stepping;
  return stepping->variable ? clock->time + clock->dt[0]
                            : stepping->start_time + (double)(clock->step + 1) * stepping->dt;
}

bool flow_step(Flow *flow, Error *error) {
  FlowState *state = &flow->state;
  const double later = flow_time_after(flow, &state->clock);
  const double rate_before = step_size_follows_trend(flow) ? flow_cfl_rate(flow) : 0;
  if ((flow->problem.force.unsteady && !evaluate_force(flow, state->clock.time, error)) ||
      (flow->boundary.unsteady && !boundary_evaluate(&flow->boundary, later, error))) {
    error->kind = ERROR_RUN; // too late to be refused as bad input
    return false;
  }

  // f = B force - C(u)
  if (flow->force)
    vector_copy(flow->space->field_size, flow->force, flow->load);
  else
    vector_zero(flow->space->field_size, flow->load);
  convection_subtract(flow->convection, state->velocity, flow->load);

  if (!flow_advance(flow, state, flow->load, (StepData){.inhomogeneous = true}, error))
    return error_prefix(error, "step %" PRId64 ": ", state->clock.step + 1);
  state->clock.time = later;
  state->clock.dt[0] = next_step(flow, rate_before);
  return true;
}
