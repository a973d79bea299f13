#include "sem/stepping/flow.h"

#include <inttypes.h>
#include <math.h>

#include "base/vector.h"
#include "sem/stepping/explicit_terms.h"
#include "sem/stepping/filtering.h"
#include "sem/stepping/flow_rate.h"
#include "sem/stepping/step_size.h"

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

void flow_start(const Flow *flow, FlowState *state, const double *values) {
  flow_state_reset(state, flow->stepping.start_time, values);
  state->clock.dt[0] = step_size_choose(flow, state, 0);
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
