// The adjoint of a steady flow, which takes one linear solve in place of a sweep. With R of
// sem/linear/jacobian.h, it makes
//
//   objective + lambda' (R(u) + D' p) + psi' D u
//
// stationary in the free values u and the pressure p. What is left of that sum's derivative is then
// the derivative by the data, term by term as in one step of discrete.c.
#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/step_shape.h"
#include "base/vector.h"
#include "sem/stepping/flow_rate.h"

static const double TOLERANCE = 1e-9;
// An objective depends on a conserved mean if this share of its derivative is by that.
static const double LEAST_DEPENDENCE = 1e-6;

typedef struct {
  Adjoint adjoint;
  double *lambda, *psi;
  double *load;      // the derivative by u
  double *remainder; // scratch
  double *solution;  // u, for the shape
  StepShape *shape;  // or NULL
} SteadyAdjoint;

static void declare(Adjoint *adjoint) {
  SteadyAdjoint *self = (SteadyAdjoint *)adjoint;
  StateParts *parts = &adjoint->parts;
  const size_t size = adjoint->flow->operators->whole.field_size;
  adjoint->values = self->lambda =
      parts_add_fields(parts, (PartType){"lambda", .kind = PART_FIELD});
  adjoint->by_pressure = parts_add_pressure(parts, (PartType){.name = "pressure"});
  self->psi = parts_add_pressure(parts, (PartType){.name = "psi"});
  self->load = pool_doubles(parts->pool, size);
  self->remainder = pool_doubles(parts->pool, size);
  if (!adjoint->sensitivity.shape) return;
  self->solution = pool_doubles(parts->pool, size);
  self->shape = step_shape_create(adjoint->flow, adjoint->sensitivity.shape, self->solution, parts);
  adjoint->reads_solves = true;
}

// An objective that reads the pressure gives lambda a divergence. A field that has it comes first,
// and the solve finds the rest.
static bool solve(SteadyAdjoint *self, const FlowState *state, Error *error) {
  const Flow *flow = self->adjoint.flow;
  const size_t size = flow->operators->whole.field_size;
  ShiftedSolver *solver = self->adjoint.steady->solver;
  double impulse = 0;
  if (!flow_project_to(flow, self->lambda, (StepData){.divergence = self->adjoint.by_pressure},
                       error) ||
      !flow_rate_project(flow, 0, self->lambda, &impulse, error))
    return false;
  vector_copy(size, self->load, self->remainder);
  jacobian_transpose_add(flow, state, self->lambda, self->remainder, NULL);
  ShiftedSolve rest = {.transposed = true, .tolerance = TOLERANCE};
  if (!shifted_prepare(solver, state->values, 0, error) ||
      !shifted_solve(solver, &rest, (ComplexField){self->remainder, NULL}, error))
    return false;
  vector_add(size, 1, self->remainder, self->lambda);
  return shifted_check(solver, rest, error) ||
         error_prefix(error, "the steady flow has no gradient: ");
}

// As a step with no time derivative, and a projection that changes nothing.
static void add_shape(SteadyAdjoint *self, const FlowState *state, double by_rate) {
  vector_copy(self->adjoint.flow->operators->whole.field_size, state->values, self->solution);
  step_shape_take_state(self->shape, state);
  step_shape_take_projection(self->shape, self->load, self->psi);
  step_shape_add_solves(self->shape, 0, self->lambda, by_rate, NULL);
}

// The steady flow keeps the conserved means of its start, and the gradient is at fixed means. What
// is left of the balanced rate is the derivative by them.
static bool check_means(const SteadyAdjoint *self, const double *by_state, Error *error) {
  const Adjoint *adjoint = &self->adjoint;
  const Space *whole = &adjoint->flow->operators->whole;
  const Drift by_means = conserved_remove(&adjoint->steady->conserved, self->remainder);
  if (by_means.size == 0 || !(adjoint->objective->design->reaches & REACHES_INITIAL)) return true;
  space_load_to_field(whole, by_state, self->remainder);
  if (by_means.size <= LEAST_DEPENDENCE * space_rms(whole, self->remainder)) return true;
  error_set(
      error, ERROR_RUN,
      "the steady flow has no gradient by a control that changes the initial field or the mesh: "
      "the objective depends on the mean of the %s, which the flow keeps from its start",
      adjoint->flow->operators->fields[by_means.field].given->name);
  return error_mark_inevitable(error);
}

static bool start(Adjoint *adjoint, const FlowState *state, const double *by_state, Error *error) {
  SteadyAdjoint *self = (SteadyAdjoint *)adjoint;
  const Flow *flow = adjoint->flow;
  const Sensitivity *by = &adjoint->sensitivity;
  const double time = state->clock.time;
  Multipliers multipliers = {self->psi, 0};
  vector_copy(flow->operators->whole.field_size, by_state, self->load);
  if (!solve(self, state, error)) return false;
  jacobian_transpose_add(flow, state, self->lambda, self->load, by->shape);
  if (!jacobian_balance(flow, self->load, &multipliers, self->remainder, error) ||
      !check_means(self, by_state, error))
    return false;

  const double by_rate = flow->response ? flow_rate_derivative(flow, multipliers.force) : 0;
  if (by->flow_rate) *by->flow_rate += by_rate;
  if (self->shape) add_shape(self, state, by_rate);
  if (by->diffusivity) {
    operators_apply_stiffness(flow->operators, 1, state->values, self->remainder);
    sensitivity_add_diffusivity(by, self->lambda, self->remainder);
  }
  return (!by->boundary || sensitivity_add_boundary(by, 1, self->load, time, error)) &&
         (!by->flux || sensitivity_add_flux(by, 1, self->lambda, state->values, time, error)) &&
         (!by->source || sensitivity_add_source(by, 1, self->lambda, state, error));
}

static void finish(const Adjoint *adjoint, double *by_initial) {
  const SteadyAdjoint *self = (const SteadyAdjoint *)adjoint;
  vector_zero(adjoint->flow->operators->whole.field_size, by_initial);
  if (self->shape) step_shape_finish(self->shape);
}

const AdjointMethods STEADY_ADJOINT = {sizeof(SteadyAdjoint), declare, start, .finish = finish};
