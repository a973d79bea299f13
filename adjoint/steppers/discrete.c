// The discrete adjoint: the transpose of flow_step, statement by statement, last first.
// A bar marks the objective's derivative by a variable.
#include "adjoint/steppers/adjoint.h"
#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

typedef struct {
  Adjoint adjoint;
  double *velocity; // u-bar, a load
  double *pressure; // p-bar
  double *older_pressure;

  // A level feeds the right sides of three steps. These are the bars of the two that have been
  // reversed already, which are fields, and their weights; the earlier step is first.
  double *right_sides[2];
  StepWeights weights[2];

  double *potentials[2]; // for an iterative solver: the next one's guess, and the last one
  double *stress;        // for the derivative by the viscosity: A u* of the step to reverse next
} Discrete;

static bool allocate(Adjoint *adjoint, Error *error) {
  Discrete *self = (Discrete *)adjoint;
  const Space *space = adjoint->flow->space;
  StateParts *parts = &adjoint->parts;
  Pool *pool = &adjoint->pool;
  self->velocity = parts_add_doubles(parts, pool, "velocity", space->field_size);
  self->pressure = parts_add_doubles(parts, pool, "pressure", space->pressure_size);
  if (adjoint->flow->state.older_pressure)
    self->older_pressure = parts_add_doubles(parts, pool, "older_pressure", space->pressure_size);
  self->right_sides[0] = parts_add_doubles(parts, pool, "right_side_1", space->field_size);
  self->right_sides[1] = parts_add_doubles(parts, pool, "right_side_2", space->field_size);
  parts_add(parts, "weights", self->weights, sizeof self->weights);
  for (int j = 0; j < 2 && !adjoint->flow->solver->methods->exact; j++)
    self->potentials[j] = parts_add_doubles(parts, pool, j ? "last_potential" : "next_potential",
                                            space->pressure_size);
  if (!adjoint->sensitivity.viscosity) return true;
  self->stress = parts_add_doubles(parts, pool, "stress", space->field_size);
  return flow_keep_potential(adjoint->flow, error);
}

// Takes what is needed of the flow's present state, besides convection.
static bool take_state(const Discrete *self, bool final, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Objective *objective = self->adjoint.running;
  if (self->stress) {
    double *unprojected = self->adjoint.sensitivity.scratch;
    flow_unproject(flow, flow->state.potential, unprojected);
    vector_zero(flow->space->field_size, self->stress);
    stiffness_add(flow->space, 1, unprojected, self->stress);
  }
  return !objective || objective_add_derivatives(objective, objective_weight(objective, final),
                                                 self->velocity, self->pressure, error);
}

static bool start(Adjoint *adjoint, const double *by_final, Error *error) {
  const Discrete *self = (Discrete *)adjoint;
  vector_copy(adjoint->flow->space->field_size, by_final, self->velocity);
  return take_state(self, true, error);
}

// The flow solves for a small change of its pressure, but the adjoint for the whole of its own.
static void extrapolate_potential(const Discrete *self, const double *potential) {
  double *next = self->potentials[0], *last = self->potentials[1];
  for (size_t i = 0; next && i < self->adjoint.flow->space->pressure_size; i++) {
    next[i] = 2 * potential[i] - last[i];
    last[i] = potential[i];
  }
}

// E phi = D u*;  u = u* - M B^-1 D' phi;  p = p* - beta phi
static bool reverse_projection(Discrete *self, double beta, Error *error) {
  Flow *flow = self->adjoint.flow;
  const Space *space = flow->space;
  double *field = flow->load, *potential = flow->potential;
  boundary_load_to_field(&flow->boundary, self->velocity, field);
  vector_copy(space->pressure_size, self->pressure, potential);
  vector_scale(space->pressure_size, -beta, potential);
  divergence_add(space, -1, field, potential);
  const PressureSolve solve = {field, false, self->potentials[0]};
  if (!solver_pressure(flow->solver, solve, potential, error)) return false;
  extrapolate_potential(self, potential);
  divergence_transpose_add(space, 1, potential, self->velocity);
  return true;
}

// (beta B + nu A) u* = right side + D' p*, with u* = g on the boundary
static bool reverse_solve(const Discrete *self, double beta, double *right_side, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const Sensitivity *by = &self->adjoint.sensitivity;
  const double later = flow_time_after(flow, &flow->state.clock);
  const VelocitySolve solve = {beta, flow->problem.viscosity, false, self->right_sides[0]};
  if ((by->boundary && !sensitivity_add_boundary(by, 1, self->velocity, later, error)) ||
      !solver_velocity(flow->solver, solve, self->velocity, right_side, error))
    return false;
  divergence_add(flow->space, 1, right_side, self->pressure);
  if (by->viscosity)
    *by->viscosity -= vector_dot(flow->space->field_size, right_side, self->stress);
  if (!by->boundary) return true;
  vector_zero(flow->space->field_size, by->scratch);
  boundary_add_stiffness(&flow->boundary, -solve.viscosity, right_side, by->scratch);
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
  const Space *space = self->adjoint.flow->space;
  const StepWeights now = *weights, next = self->weights[0], last = self->weights[1];
  const size_t nodes = space->mesh->node_count;
  const double *restrict mass = space->mass;
  for (size_t at = 0; at < space->field_size; at += nodes) {
    double *restrict first = self->right_sides[0] + at;
    double *restrict second = self->right_sides[1] + at;
    double *restrict u = self->velocity + at, *restrict f = forcing + at;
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

static bool step(Adjoint *adjoint, Error *error) {
  Discrete *self = (Discrete *)adjoint;
  Flow *flow = adjoint->flow;
  const StepWeights weights = multistep_weights(&flow->state.clock, flow->state.order);
  const Sensitivity *by = &adjoint->sensitivity;
  double *right_side = flow->load;
  if (!reverse_projection(self, weights.beta, error) ||
      !reverse_solve(self, weights.beta, right_side, error))
    return false;
  reverse_extrapolation(self, &weights);
  reverse_sum(self, &weights, right_side);

  // f = B force - C(u)
  convection_transpose_subtract(flow->convection, flow->state.velocity, right_side, self->velocity);
  return (!by->force || sensitivity_add_force(by, 1, right_side, flow->state.clock.time, error)) &&
         take_state(self, false, error);
}

// Of the variables here, it is the right side's bar over dt that tends to the continuous adjoint.
static double norm(const Adjoint *adjoint) {
  const Flow *flow = adjoint->flow;
  return space_norm(flow->space, ((const Discrete *)adjoint)->right_sides[0]) /
         flow->state.clock.dt[0];
}

static void finish(const Adjoint *adjoint, double *by_initial) {
  vector_copy(adjoint->flow->space->field_size, ((const Discrete *)adjoint)->velocity, by_initial);
}

const AdjointMethods DISCRETE_ADJOINT = {sizeof(Discrete), allocate, start, step, norm, finish};
