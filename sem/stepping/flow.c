#include "sem/stepping/flow.h"

#include <inttypes.h>
#include <math.h>

#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/spanwise_divergence.h"
#include "sem/stepping/explicit_terms.h"
#include "sem/stepping/filtering.h"
#include "sem/stepping/flow_rate.h"
#include "sem/stepping/step_size.h"

static const double TIGHT_TOLERANCE = 1e-13;
// The errors of many steps add up in one application of a Krylov method's map.
static const double KRYLOV_MARGIN = 1e-4;

// A flow at rest sets no step. With no end time either, the only time that the problem has is that
// in which viscosity crosses the domain.
static double viscous_time(const Operators *operators) {
  return pow(operators->space->volume, 2.0 / operators->space->mesh->dimension) /
         material_diffusivity(operators->problem.velocity.material);
}

bool flow_init(Flow *flow, Pool *pool, const Operators *operators, const Stepping *stepping,
               Error *error) {
  const Space *space = operators->space;
  *flow = (Flow){.operators = operators,
                 .space = space,
                 .work = {pool_doubles(pool, operators->whole.field_size),
                          pool_doubles(pool, space->pressure_size),
                          stepping->variable ? pool_doubles(pool, space->field_size) : NULL},
                 .subcycling = subcycling_create(pool, operators, stepping),
                 .stepping = *stepping,
                 .tolerance_limit = INFINITY};
  if (stepping->dt == 0) flow->stepping.dt = viscous_time(operators);
  return flow_data_create(pool, operators, &flow->stepping, &flow->data, error) &&
         flow_rate_prepare(flow, pool, error);
}

bool flow_follow_mesh(const Flow *flow, Error *error) {
  for (int i = 0; i < flow->operators->field_count; i++)
    boundary_flux_follow_mesh(&flow->data->fields[i].flux);
  subcycling_follow_mesh(flow->subcycling);
  return flow_rate_follow_mesh(flow, error);
}

Flow flow_tightened(const Flow *flow) {
  return flow_tightened_for(flow, 0);
}

Flow flow_tightened_for(const Flow *flow, double tolerance) {
  Flow tight = *flow;
  tight.tolerance_limit = fmax(TIGHT_TOLERANCE, KRYLOV_MARGIN * tolerance);
  return tight;
}

void flow_keep_history(const Flow *flow, StateParts *parts, int count, PressureHistory *history) {
  const bool keeps = !flow->operators->solver->methods->exact && !flow->stepping.keeps_no_history;
  history->count = keeps ? count : 0;
  for (int j = 0; j < history->count; j++)
    history->vectors[j] = parts_add_pressure(
        parts, (PartType){pool_format(parts->pool, "history_%d", j + 1), .roles = PART_GUESS});
}

void flow_create_state(const Flow *flow, Pool *pool, FlowState *state) {
  flow_state_init(state, pool, flow->operators->layout, &flow->stepping);
  flow_keep_history(flow, &state->parts, FLOW_HISTORY, &state->history);
  // The checkpoints of version 0.1.0 have this part, as its guess.
  if (flow->stepping.keeps_no_history && flow->stepping.order < 3)
    flow_state_keep_potential(state, PART_GUESS);
}

double flow_cfl_rate(const Flow *flow, const double *velocity) {
  return cfl_rate(flow->operators->courant, velocity);
}

void flow_start(const Flow *flow, FlowState *state, const double *values) {
  flow_state_reset(state, flow->stepping.start_time, values);
  state->clock.dt[0] = step_size_choose(flow, state, 0);
}

static double usual_beta(const Stepping *stepping) {
  const Clock later = {LEVELS, 0, {stepping->dt, stepping->dt, stepping->dt}};
  return stepping->variable ? 0 : multistep_weights(&later, stepping->order).beta;
}

bool flow_diffuse_field(const Flow *flow, int field, Diffusion diffusion, double *load,
                        double *values, Error *error) {
  const FieldProblem *given = flow->operators->fields[field].given;
  const FieldData *data = &flow->data->fields[field];
  const double wavenumber = flow->operators->problem.spanwise;
  const double along_span = data->diffusivity * wavenumber * wavenumber;
  const double usual = usual_beta(&flow->stepping);
  const HelmholtzSolve solve = {.field = field,
                                .name = given->name,
                                .beta = diffusion.beta + along_span,
                                .usual_beta = usual == 0 ? 0 : usual + along_span,
                                .diffusivity = data->diffusivity,
                                .flux = &data->flux,
                                .imposed = diffusion.inhomogeneous ? &data->boundary : NULL,
                                .guess = diffusion.guess,
                                .carrier = diffusion.carrier,
                                .tolerance = fmin(given->tolerance, flow->tolerance_limit)};
  if (diffusion.inhomogeneous) boundary_flux_add(&data->flux, load);
  return solver_helmholtz(flow->operators->solver, solve, load, values, error);
}

bool flow_diffuse(const Flow *flow, Diffusion diffusion, double *load, double *values,
                  Error *error) {
  for (int i = 0; i < flow->operators->field_count; i++) {
    const size_t start = flow->operators->fields[i].start;
    Diffusion own = diffusion;
    own.guess += start;
    if (!flow_diffuse_field(flow, i, own, load + start, values + start, error)) return false;
  }
  return true;
}

// The velocity along z; or NULL without a wavenumber.
static const Field *spanwise_field(const Flow *flow) {
  const Operators *operators = flow->operators;
  return operators->problem.spanwise != 0 ? &operators->fields[operators->field_count - 1] : NULL;
}

void flow_divergence_add(const Flow *flow, double factor, const double *values, double *pressure) {
  const Field *span = spanwise_field(flow);
  divergence_add(flow->space, factor, values, pressure);
  if (span)
    spanwise_divergence_add(flow->space, factor * flow->operators->problem.spanwise,
                            values + span->start, pressure);
}

static void add_spanwise_gradient(const Flow *flow, double factor, const double *pressure,
                                  double *load) {
  const Field *span = spanwise_field(flow);
  if (span)
    spanwise_divergence_transpose_add(flow->space, factor * flow->operators->problem.spanwise,
                                      pressure, load + span->start);
}

void flow_gradient_add(const Flow *flow, double factor, const double *pressure, double *load) {
  divergence_transpose_add(flow->space, factor, pressure, load);
  add_spanwise_gradient(flow, factor, pressure, load);
}

void flow_load_to_velocity(const Flow *flow, const double *load, double *values) {
  const Field *span = spanwise_field(flow);
  boundary_load_to_field(flow->operators->fields[FIELD_VELOCITY].boundary, load, values);
  if (span) boundary_load_to_field(span->boundary, load + span->start, values + span->start);
}

// values -= M B^-1 D' potential
static void subtract_gradient(const Flow *flow, const double *potential, double *values) {
  const Field *span = spanwise_field(flow);
  double *gradient = flow->work.load;
  divergence_transpose(flow->space, potential, gradient);
  boundary_subtract_load(flow->operators->fields[FIELD_VELOCITY].boundary, gradient, values);
  if (!span) return;
  vector_zero(span->space.field_size, gradient + span->start);
  add_spanwise_gradient(flow, 1, potential, gradient);
  boundary_subtract_load(span->boundary, gradient + span->start, values + span->start);
}

bool flow_solve_pressure(const Flow *flow, PressureSolve solve, double *pressure, Error *error) {
  const double tolerance =
      fmin(flow->operators->problem.pressure_tolerance, flow->tolerance_limit / 10);
  return solver_pressure(flow->operators->solver, solve, tolerance, pressure, error);
}

bool flow_project_to(const Flow *flow, double *velocity, StepData data, Error *error) {
  const Space *space = flow->space;
  double *potential = flow->work.potential;
  vector_zero(space->pressure_size, potential);
  if (data.divergence) vector_copy(space->pressure_size, data.divergence, potential);
  flow_divergence_add(flow, 1, velocity, potential);
  if (!flow_solve_pressure(flow, (PressureSolve){velocity, data.inhomogeneous, data.history},
                           potential, error))
    return false;
  subtract_gradient(flow, potential, velocity);
  return true;
}

bool flow_project(const Flow *flow, double *velocity, Error *error) {
  return flow_project_to(flow, velocity, (StepData){0}, error);
}

void flow_unproject(const Flow *flow, const FlowState *state, double *values) {
  const size_t size = flow->operators->whole.field_size;
  divergence_transpose(flow->space, state->potential, values);
  vector_zero(size - flow->space->field_size, values + flow->space->field_size);
  add_spanwise_gradient(flow, 1, state->potential, values);
  flow_load_to_velocity(flow, values, values);
  vector_add(size, 1, state->unfiltered ? state->unfiltered : state->values, values);
}

bool flow_advance(const Flow *flow, FlowState *state, double *load, StepData data, Error *error) {
  const Space *space = flow->space;
  const StepWeights weights = multistep_weights(&state->clock, state->order);

  // (beta B + nu A) u* = sum over the levels of (b B u / dt + c f) + D' p*
  flow_state_sum_levels(state, space->mass, &weights, data.carried, load);
  flow_state_extrapolate_pressure(state, &weights);
  flow_gradient_add(flow, 1, state->pressure, load);
  flow_rate_add_force(flow, state, load);
  if (data.load) vector_add(flow->operators->whole.field_size, 1, data.load, load);
  const Diffusion diffusion = {weights.beta, data.inhomogeneous, state->values,
                               data.base ? data.base : state->velocity};
  if (!flow_diffuse(flow, diffusion, load, state->values, error)) return false;

  // E phi = D u*;  u = u* - M B^-1 D' phi;  p = p* - beta phi
  data.history = &state->history;
  if (!flow_project_to(flow, state->velocity, data, error)) return false;
  vector_add(space->pressure_size, -weights.beta, flow->work.potential, state->pressure);
  if (state->potential) vector_copy(space->pressure_size, flow->work.potential, state->potential);
  if (data.boundary) operators_add_patches(flow->operators, 1, data.boundary, state->values);

  if (!flow_rate_hold(flow, state, weights.beta, data.flow_rate, error)) return false;
  filtering_apply(flow, state);
  state->clock = clock_after(state->clock);
  return true;
}

bool flow_step(const Flow *flow, FlowState *state, Error *error) {
  const double later = stepping_time_after(&flow->stepping, &state->clock);
  const double rate_before = step_size_rate_before(flow, state);
  if (!flow_data_update(flow->data, state->values, state->clock.time, later, error)) {
    error->kind = ERROR_RUN; // too late to be refused as bad input
    return false;
  }
  explicit_terms(flow, state, flow->work.load);
  const StepData data = {.inhomogeneous = true,
                         .carried = subcycling_carry(flow->subcycling, state),
                         .flow_rate = flow->data->flow_rate};
  if (!flow_advance(flow, state, flow->work.load, data, error))
    return error_prefix(error, "step %" PRId64 ": ", state->clock.step + 1);
  state->clock.time = later;
  state->clock.dt[0] = step_size_choose(flow, state, rate_before);
  return true;
}
