#include "sem/stepping/flow_state.h"

#include <string.h>

#include "base/vector.h"

void flow_state_init(FlowState *state, Pool *pool, const Space *space, const Stepping *stepping) {
  *state = (FlowState){.space = space, .order = stepping->order, .variable = stepping->variable};
  const size_t size = space->field_size;
  StateParts *parts = &state->parts;
  parts_add(parts, "clock", &state->clock, sizeof state->clock);
  state->velocity = parts_add_doubles(parts, pool, "velocity", size);
  state->pressure = parts_add_doubles(parts, pool, "pressure", space->pressure_size);
  if (state->order == 3)
    state->older_pressure = parts_add_doubles(parts, pool, "older_pressure", space->pressure_size);
  for (int j = 0; j < 2; j++) {
    if (!state->variable) {
      state->sums[j] = parts_add_doubles(parts, pool, j ? "sum_2" : "sum_1", size);
      continue;
    }
    state->older_forcing[j] = parts_add_doubles(parts, pool, j ? "forcing_2" : "forcing_1", size);
    if (j + 1 < state->order)
      state->older_velocity[j] =
          parts_add_doubles(parts, pool, j ? "velocity_2" : "velocity_1", size);
  }
}

void flow_state_reset(FlowState *state, double time, const double *velocity) {
  parts_zero(&state->parts);
  state->clock.time = time;
  vector_copy(state->space->field_size, velocity, state->velocity);
}

void flow_state_forget(FlowState *state) {
  for (const StatePart *part = state->parts.items; part < state->parts.items + state->parts.count;
       part++)
    if (part->data != state->velocity && part->data != &state->clock)
      memset(part->data, 0, part->bytes);
  state->clock.step = 0;
}

static void sum_fixed(const FlowState *state, const StepWeights *weights, size_t start,
                      double *restrict load) {
  const Clock later = clock_after(state->clock), last = clock_after(later);
  const StepWeights now = *weights, next = multistep_weights(&later, state->order);
  const StepWeights after_next = multistep_weights(&last, state->order);
  const double *restrict mass = state->space->mass, *restrict velocity = state->velocity + start;
  double *restrict first = state->sums[0] + start, *restrict second = state->sums[1] + start;
  const LocalIndex nodes = state->space->mesh->node_count;
#pragma omp simd
  for (LocalIndex i = 0; i < nodes; i++) {
    const double u = mass[i] * velocity[i], f = load[i];
    load[i] = now.velocity[0] * u + now.forcing[0] * f + first[i];
    first[i] = next.velocity[1] * u + next.forcing[1] * f + second[i];
    second[i] = after_next.velocity[2] * u + after_next.forcing[2] * f;
  }
}

static void sum_variable(const FlowState *state, const StepWeights *weights, size_t start,
                         double *restrict load) {
  const StepWeights now = *weights;
  const double *restrict mass = state->space->mass;
  const LocalIndex nodes = state->space->mesh->node_count;
  double *restrict first = state->older_forcing[0] + start;
  double *restrict second = state->older_forcing[1] + start;
#pragma omp simd
  for (LocalIndex i = 0; i < nodes; i++) {
    const double f = load[i];
    load[i] = now.forcing[0] * f + now.forcing[1] * first[i] + now.forcing[2] * second[i];
    second[i] = first[i];
    first[i] = f;
  }
  double *const levels[LEVELS] = {state->velocity, state->older_velocity[0],
                                  state->older_velocity[1]};
  for (int j = LEVELS - 1; j >= 0; j--) {
    if (!levels[j]) continue;
    const double *restrict velocity = levels[j] + start;
    for (LocalIndex i = 0; i < nodes; i++) load[i] += now.velocity[j] * mass[i] * velocity[i];
    if (j + 1 < LEVELS && levels[j + 1]) vector_copy(nodes, velocity, levels[j + 1] + start);
  }
}

void flow_state_sum_levels(FlowState *state, const StepWeights *weights, double *load) {
  const Space *space = state->space;
  for (size_t start = 0; start < space->field_size; start += space->mesh->node_count)
    (state->variable ? sum_variable : sum_fixed)(state, weights, start, load + start);
}

void flow_state_extrapolate_pressure(FlowState *state, const StepWeights *weights) {
  if (!state->older_pressure) return;
  const double of_present = weights->pressure[0], of_older = weights->pressure[1];
  double *restrict present = state->pressure, *restrict older = state->older_pressure;
  for (size_t i = 0; i < state->space->pressure_size; i++) {
    const double pressure = present[i];
    present[i] = of_present * pressure + of_older * older[i];
    older[i] = pressure;
  }
}
