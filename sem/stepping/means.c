#include "sem/stepping/means.h"

#include <math.h>

#include "sem/space/tensor.h"

// Of a step. A run that ends where the means begin may overshoot by rounding.
static const double NEGLIGIBLE_SHARE = 1e-6;

static int dimension_of(const FlowState *state) {
  return state->parts.layout.problem->velocity.components;
}

void means_init(Means *means, Pool *pool, const FlowState *state, double from) {
  const StateLayout layout = state->parts.layout;
  *means = (Means){.from = from, .parts = {pool, layout, NULL}};
  StateParts *parts = &means->parts;
  parts_add_twins(parts, &state->parts, PART_SOLUTION);
  means->stresses = parts_add_array(parts, "stresses", PART_FIELD,
                                    tensor_components(dimension_of(state)) * layout.nodes);
  parts_add_plain(parts, "duration", &means->duration, sizeof means->duration);
}

typedef struct {
  double of_start, of_end;
} Weights;

// They integrate the line between a step's two states, over the part of it that the means cover.
static Weights weigh_step(const Means *means, double end, double dt) {
  const double covered = fmin(end - means->from, dt);
  if (covered <= NEGLIGIBLE_SHARE * dt) return (Weights){0, 0};
  const double of_start = covered * (covered / dt) / 2;
  return (Weights){of_start, covered - of_start};
}

static double weigh_state(const Means *means, const Clock *clock, bool last) {
  const double *dt = clock->dt;
  return (clock->step == 0 ? 0 : weigh_step(means, clock->time, dt[1]).of_end) +
         (last ? 0 : weigh_step(means, clock->time + dt[0], dt[0]).of_start);
}

// It needs the mean velocity from before this state.
static void update_stresses(const Means *means, const FlowState *state, double share) {
  const size_t nodes = state->parts.layout.nodes;
  const double *u = state->velocity, *mean = parts_velocity(&means->parts);
  double *restrict stress = means->stresses;
  for (int e = 0; e < TENSOR_ENTRIES; e++) {
    if (TENSOR_ORDER[e].column >= dimension_of(state)) continue;
    const size_t row = TENSOR_ORDER[e].row * nodes, column = TENSOR_ORDER[e].column * nodes;
#pragma omp simd
    for (size_t i = 0; i < nodes; i++) {
      const double product = (u[row + i] - mean[row + i]) * (u[column + i] - mean[column + i]);
      stress[i] = (1 - share) * (stress[i] + share * product);
    }
    stress += nodes;
  }
}

static void update_mean(const StatePart *part, double share, double *restrict mean) {
  const double *restrict values = part->data;
  const size_t count = part->bytes / sizeof *values;
#pragma omp simd
  for (size_t i = 0; i < count; i++) mean[i] += share * (values[i] - mean[i]);
}

void means_add(Means *means, const FlowState *state, bool last) {
  if (!means_are_kept(means)) return;
  if (state->clock.step == 0) parts_zero(&means->parts, 0);
  const double weight = weigh_state(means, &state->clock, last);
  if (weight == 0) return;
  means->duration += weight;
  const double share = weight / means->duration;
  update_stresses(means, state, share);
  const StatePart *mean = means->parts.first;
  for (const StatePart *part = state->parts.first; part; part = part->next) {
    if (!(part->type.roles & PART_SOLUTION)) continue;
    // Step 0 has no pressure, so the first one stands for it too.
    const bool first_pressure = part->type.kind == PART_PRESSURE && state->clock.step == 1;
    update_mean(part, first_pressure ? 1 : share, mean->data);
    mean = mean->next;
  }
}
