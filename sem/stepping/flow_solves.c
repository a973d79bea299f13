#include "sem/stepping/flow_solves.h"

#include <math.h>

#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/spanwise_divergence.h"

static const double TIGHT_TOLERANCE = 1e-13;
// The errors of many steps add up in one application of a Krylov method's map.
static const double KRYLOV_MARGIN = 1e-4;

Flow flow_tightened(const Flow *flow) {
  return flow_tightened_for(flow, 0);
}

Flow flow_tightened_for(const Flow *flow, double tolerance) {
  Flow tight = *flow;
  tight.tolerance_limit = fmax(TIGHT_TOLERANCE, KRYLOV_MARGIN * tolerance);
  return tight;
}

double flow_cfl_rate(const Flow *flow, const double *velocity) {
  return cfl_rate(flow->operators->courant, velocity);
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
  const Boundary *boundary = flow->operators->fields[FIELD_VELOCITY].boundary;
  const Field *span = spanwise_field(flow);
  const double *projected = state->unfiltered ? state->unfiltered : state->values;
  const size_t first = flow->space->field_size;
  const size_t end = span ? span->start : flow->operators->whole.field_size;
  divergence_transpose(flow->space, state->potential, values);
  boundary_add_load(boundary, projected, values);
  vector_copy(end - first, projected + first, values + first);
  if (!span) return;
  vector_zero(span->space.field_size, values + end);
  add_spanwise_gradient(flow, 1, state->potential, values);
  boundary_add_load(span->boundary, projected + end, values + end);
}
