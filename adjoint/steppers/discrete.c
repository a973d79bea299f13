// The discrete adjoint: the transpose of flow_step, statement by statement, last first.
// A bar marks the objective's derivative by a variable. Arrays of nodal values hold all fields.
#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/step_shape.h"
#include "base/vector.h"
#include "sem/stepping/explicit_terms.h"
#include "sem/stepping/filtering.h"
#include "sem/stepping/flow_rate.h"

typedef struct {
  Adjoint adjoint;
  double *values;   // u-bar, a load
  double *pressure; // p-bar
  double *older_pressure;

  // A level feeds the right sides of three steps. These are the bars of the two that have been
  // reversed already, which are fields, and their weights; the earlier step is first.
  double *right_sides[2];
  StepWeights weights[2];

  // With subcycling, the flow's older levels of u have bars of their own, which are loads.
  const Subcycling *subcycling;
  double *older_values[2];

  PressureHistory history;
  double *stress;   // for the derivative by a diffusivity: A u* of the step to reverse next
  double *solution; // for those by convection at a boundary, or by the shape: u* itself
  StepShape *shape; // or NULL
} Discrete;

static void declare(Adjoint *adjoint) {
  Discrete *self = (Discrete *)adjoint;
  StateParts *parts = &adjoint->parts;
  self->values = parts_add_fields(parts, (PartType){NULL, PART_LOAD, PART_CARRIED, 0});
  self->pressure =
      parts_add_pressure(parts, (PartType){"pressure", PART_PRESSURE, PART_CARRIED, -1});
  if (adjoint->flow->stepping.order == 3)
    self->older_pressure =
        parts_add_pressure(parts, (PartType){"older_pressure", PART_PRESSURE, PART_CARRIED, -1});
  for (int j = 0; j < 2; j++)
    self->right_sides[j] = parts_add_fields(
        parts, (PartType){j ? "right_side_2" : "right_side_1", PART_FIELD, PART_CARRIED, -1});
  parts_add(parts, (PartType){.name = "weights"}, self->weights, sizeof self->weights);
  self->subcycling = subcycling_create_adjoint(&adjoint->pool, adjoint->flow->subcycling);
  for (int j = 0; self->subcycling && j + 1 < adjoint->flow->stepping.order; j++)
    self->older_values[j] = parts_add_fields(
        parts, (PartType){j ? "velocity_2" : "velocity_1", PART_LOAD, PART_CARRIED, 0});
  flow_keep_history(adjoint->flow, parts, LINEAR_HISTORY, &self->history);
  // The checkpoints of version 0.1.0 have these parts, as its guesses.
  for (int j = 0; j < 2 && adjoint->flow->stepping.keeps_no_history; j++)
    parts_add_pressure(parts,
                       (PartType){j ? "last_potential" : "next_potential", .roles = PART_GUESS});
  if (adjoint->sensitivity.diffusivity)
    self->stress = parts_add_fields(parts, (PartType){"stress", .kind = PART_LOAD});
  if (adjoint->sensitivity.solution || adjoint->sensitivity.shape)
    self->solution = parts_add_fields(parts, (PartType){"solution", .kind = PART_FIELD});
  if (adjoint->sensitivity.shape)
    self->shape =
        step_shape_create(adjoint->flow, adjoint->sensitivity.shape, self->solution, parts);
  adjoint->by_pressure = self->pressure;
  adjoint->reads_forces |= self->shape != NULL;
  adjoint->reads_solves = self->stress || self->solution;
  // Of the variables here, it is the right side's bar over dt that tends to the continuous adjoint.
  adjoint->values = self->right_sides[0];
}

// Takes what is needed of a state, besides the explicit terms.
static bool take_state(const Discrete *self, const FlowState *state, bool final, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Objective *objective = self->adjoint.running;
  const Sensitivity *by = &self->adjoint.sensitivity;
  double *unprojected = self->solution ? self->solution : by->scratch;
  if (self->adjoint.reads_solves) flow_unproject(flow, state, unprojected);
  if (self->stress) operators_apply_stiffness(flow->operators, 1, unprojected, self->stress);
  if (self->shape) step_shape_take_state(self->shape, state);
  return !objective ||
         objective_add_running(objective, state, final,
                               (StateBars){self->values, self->pressure, by->shape}, error);
}

static bool start(Adjoint *adjoint, const FlowState *final, const double *by_final, Error *error) {
  const Discrete *self = (Discrete *)adjoint;
  vector_copy(adjoint->flow->operators->whole.field_size, by_final, self->values);
  return take_state(self, final, true, error);
}

// E phi = D u*;  u = u* - M B^-1 D' phi;  p = p* - beta phi
static bool reverse_projection(Discrete *self, double beta, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Space *space = flow->space;
  double *velocity = flow->work.load, *potential = flow->work.potential;
  flow_load_to_velocity(flow, self->values, velocity);
  vector_copy(space->pressure_size, self->pressure, potential);
  vector_scale(space->pressure_size, -beta, potential);
  flow_divergence_add(flow, -1, velocity, potential);
  const PressureSolve solve = {velocity, false, &self->history};
  if (!flow_solve_pressure(flow, solve, potential, error)) return false;
  flow_gradient_add(flow, 1, potential, self->values);
  if (self->shape) step_shape_take_projection(self->shape, self->values, potential);
  return true;
}

// (beta B + nu A) u* = right side + D' p*, with u* = g on the boundary at the later time
static bool reverse_diffusion(const Discrete *self, const FlowState *state, double beta,
                              double *right_side, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Sensitivity *by = &self->adjoint.sensitivity;
  const double later = stepping_time_after(&flow->stepping, &state->clock);
  const Diffusion diffusion = {beta, false, self->right_sides[0], state->velocity};
  if ((by->boundary && !sensitivity_add_boundary(by, 1, self->values, later, error)) ||
      !flow_diffuse(flow, diffusion, self->values, right_side, error))
    return false;
  if (by->diffusivity) sensitivity_add_diffusivity(by, right_side, self->stress);
  if (by->flux && !sensitivity_add_flux(by, 1, right_side, self->solution, later, error))
    return false;
  if (!by->boundary) return true;
  for (int i = 0; i < flow->operators->field_count; i++) {
    const Field *field = &flow->operators->fields[i];
    boundary_clear_lifted(field->boundary, by->scratch + field->start);
  }
  flow_data_lift(flow->data, right_side, by->scratch);
  return sensitivity_add_boundary(by, 1, by->scratch, later, error);
}

// p* = e0 p + e1 (older p);  older p = p
static void reverse_extrapolation(const Discrete *self, const StepWeights *weights) {
  if (!self->older_pressure) return;
  const double of_present = weights->pressure[0], of_older = weights->pressure[1];
  double *restrict present = self->pressure, *restrict older = self->older_pressure;
  for (size_t i = 0; i < self->adjoint.flow->space->pressure_size; i++) {
    const double extrapolated = present[i];
    present[i] = of_present * extrapolated + older[i];
    older[i] = of_older * extrapolated;
  }
}

// right side = sum over the levels of (b B u / dt + c f). Gathers u-bar and f-bar of this level
// from the three right sides that it fed. The newest of them comes in `forcing`, and f-bar leaves
// there.
static void reverse_sum(Discrete *self, const StepWeights *weights, double *forcing) {
  const Space *whole = &self->adjoint.flow->operators->whole;
  const StepWeights now = *weights, next = self->weights[0], last = self->weights[1];
  const size_t nodes = whole->mesh->node_count;
  const double *restrict mass = whole->mass;
  for (size_t at = 0; at < whole->field_size; at += nodes) {
    double *restrict first = self->right_sides[0] + at;
    double *restrict second = self->right_sides[1] + at;
    double *restrict u = self->values + at, *restrict f = forcing + at;
#pragma omp simd
    for (size_t i = 0; i < nodes; i++) {
      const double newest = f[i];
      u[i] = mass[i] * (now.velocity[0] * newest + next.velocity[1] * first[i] +
                        last.velocity[2] * second[i]);
      f[i] = now.forcing[0] * newest + next.forcing[1] * first[i] + last.forcing[2] * second[i];
      second[i] = first[i];
      first[i] = newest;
    }
  }
  self->weights[1] = next;
  self->weights[0] = now;
}

// With subcycling, u reaches the right side by being carried, and each level then grows older. So
// this u-bar replaces that of the plain sum.
static void reverse_subcycling(const Discrete *self, const FlowState *state) {
  if (!self->subcycling) return;
  const size_t size = self->adjoint.flow->operators->whole.field_size;
  double *const levels[LEVELS] = {self->values, self->older_values[0], self->older_values[1]};
  int oldest = 0;
  for (; oldest + 1 < LEVELS && levels[oldest + 1]; oldest++)
    vector_copy(size, levels[oldest + 1], levels[oldest]);
  vector_zero(size, levels[oldest]);
  subcycling_transpose(self->subcycling, state, self->right_sides[0], levels,
                       self->adjoint.sensitivity.shape);
}

static bool step(Adjoint *adjoint, const FlowState *state, Error *error) {
  Discrete *self = (Discrete *)adjoint;
  const Flow *flow = adjoint->flow;
  const StepWeights weights = multistep_weights(&state->clock, state->order);
  const Sensitivity *by = &adjoint->sensitivity;
  double *right_side = flow->work.load;
  double by_rate = 0;
  filtering_apply_transpose(flow, self->values);
  if (!flow_rate_hold_transpose(flow, weights.beta, self->values, self->pressure, &by_rate,
                                error) ||
      !reverse_projection(self, weights.beta, error) ||
      !reverse_diffusion(self, state, weights.beta, right_side, error))
    return false;
  if (by->flow_rate) *by->flow_rate += by_rate;
  if (self->shape)
    step_shape_add_solves(self->shape, weights.beta, right_side, by_rate, self->pressure);
  else
    flow_divergence_add(flow, 1, right_side, self->pressure);
  reverse_extrapolation(self, &weights);
  reverse_sum(self, &weights, right_side);
  if (self->shape && !self->subcycling)
    shape_load_add_masses(by->shape, flow->operators->whole.components, 1, self->values,
                          state->values);
  reverse_subcycling(self, state);

  // f = B source - C(u)
  explicit_terms_transpose(flow, state, right_side, self->values, by->shape);
  return (!by->source || sensitivity_add_source(by, 1, right_side, state, error)) &&
         take_state(self, state, false, error);
}

static double norm(const Adjoint *adjoint, const FlowState *state) {
  return space_norm(&adjoint->flow->operators->whole, adjoint->values) / state->clock.dt[0];
}

static void finish(const Adjoint *adjoint, double *by_initial) {
  const Discrete *self = (const Discrete *)adjoint;
  vector_copy(adjoint->flow->operators->whole.field_size, self->values, by_initial);
  if (self->shape) step_shape_finish(self->shape);
}

const AdjointMethods DISCRETE_ADJOINT = {sizeof(Discrete), declare, start, step, norm, finish};
