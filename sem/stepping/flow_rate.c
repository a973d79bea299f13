#include "sem/stepping/flow_rate.h"

#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/space/period.h"

// If the projection leaves less than this of a response's mean, it is rounding: no fluid passes.
static const double LEAST_PASSAGE = 1e-9;

// All that a response depends on. With no viscosity and a beta of 1, it is that to an impulse.
typedef struct {
  double beta, viscosity, tolerance_limit;
} ResponseKey;

// The last one is kept. It is always solved for from zero, so its bits follow from its key.
struct UnitResponse {
  double mean_per_rate; // the mean velocity at a flow rate of 1
  ResponseKey key;
  double *velocity, *potential; // w, and q = -beta potential
  double mean;                  // of w
};

bool flow_rate_check(const Space *space, FlowRate rate, Error *error) {
  if (!rate.fixed || space_period(space, rate.axis) > 0) return true;
  return error_set(error, ERROR_INPUT,
                   "the mesh is not periodic along %c; a fixed flow rate needs periodic faces that "
                   "are copies along its axis",
                   "xyz"[rate.axis]);
}

bool flow_rate_prepare(Flow *flow, Pool *pool, Error *error) {
  const Space *space = flow->space;
  const FlowRate rate = flow->operators->problem.flow_rate;
  if (!rate.fixed) return true;
  const UnitResponse plan = {.velocity = pool_doubles(pool, space->field_size),
                             .potential = pool_doubles(pool, space->pressure_size)};
  flow->response = pool_take(pool, 1, sizeof *flow->response);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  *flow->response = plan;
  return flow_rate_follow_mesh(flow, error);
}

bool flow_rate_follow_mesh(const Flow *flow, Error *error) {
  const Space *space = flow->space;
  const FlowRate rate = flow->operators->problem.flow_rate;
  if (!flow->response) return true;
  if (!flow_rate_check(space, rate, error)) return false;
  flow->response->key = (ResponseKey){0};
  flow->response->mean_per_rate =
      rate.volumetric ? space_period(space, rate.axis) / space->volume : 1;
  return true;
}

// Where the component along the axis starts, in a velocity or its load.
static size_t start_of_axis(const Flow *flow) {
  return (size_t)flow->operators->problem.flow_rate.axis * flow->space->mesh->node_count;
}

// load += B force. The mean is its transpose, over the volume.
void flow_rate_add_uniform(const Flow *flow, double force, double *load) {
  if (flow->response)
    vector_add(flow->space->mesh->node_count, force, flow->space->mass, load + start_of_axis(flow));
}

double flow_rate_mean(const Flow *flow, const double *velocity) {
  const Space *space = flow->space;
  const double part =
      vector_dot(space->mesh->node_count, space->mass, velocity + start_of_axis(flow));
  return mesh_sum(space->mesh, part) / space->volume;
}

// (beta B + nu A) velocity = B times a unit force
static bool diffuse_unit_force(const Flow *flow, ResponseKey key, double *velocity, Error *error) {
  double *load = flow->work.load;
  vector_zero(flow->space->field_size, load);
  flow_rate_add_uniform(flow, 1, load);
  if (key.viscosity == 0) {
    boundary_load_to_field(flow->operators->fields[FIELD_VELOCITY].boundary, load, velocity);
    return true;
  }
  vector_zero(flow->space->field_size, velocity);
  return flow_diffuse_field(flow, FIELD_VELOCITY, (Diffusion){key.beta, false, velocity, NULL},
                            load, velocity, error);
}

// Brings the flow's response up to date.
static bool respond(const Flow *flow, double beta, double viscosity, Error *error) {
  UnitResponse *self = flow->response;
  const ResponseKey key = {beta, viscosity, flow->tolerance_limit};
  if (key.beta == self->key.beta && key.viscosity == self->key.viscosity &&
      key.tolerance_limit == self->key.tolerance_limit)
    return true;
  self->key = (ResponseKey){0};
  if (!diffuse_unit_force(flow, key, self->velocity, error)) return false;
  const double unprojected = flow_rate_mean(flow, self->velocity);
  if (!flow_project(flow, self->velocity, error)) return false;
  vector_copy(flow->space->pressure_size, flow->work.potential, self->potential);
  self->mean = flow_rate_mean(flow, self->velocity);
  if (!(self->mean > LEAST_PASSAGE * unprojected))
    return error_set(error, ERROR_RUN, "no force can hold the flow rate: walls block the way");
  self->key = key;
  return true;
}

void flow_rate_add_force(const Flow *flow, const FlowState *state, double *load) {
  flow_rate_add_uniform(flow, state->driving_force, load);
}

// Adds as much of the response as gives a velocity this mean, and returns how much.
static double add_response(const Flow *flow, double mean, double *velocity) {
  const UnitResponse *unit = flow->response;
  const double amount = (mean - flow_rate_mean(flow, velocity)) / unit->mean;
  vector_add(flow->space->field_size, amount, unit->velocity, velocity);
  return amount;
}

// The potential gets its share, so the step looks as if it had had the whole force from the start.
// The derivative by the viscosity then needs no term for the response.
bool flow_rate_hold(const Flow *flow, FlowState *state, double beta, double rate, Error *error) {
  const UnitResponse *unit = flow->response;
  if (!unit) return true;
  if (!respond(flow, beta, flow_viscosity(flow), error)) return false;
  const size_t pressures = flow->space->pressure_size;
  const double force = add_response(flow, unit->mean_per_rate * rate, state->velocity);
  vector_add(pressures, -beta * force, unit->potential, state->pressure);
  if (state->potential) vector_add(pressures, force, unit->potential, state->potential);
  state->driving_force += force;
  return true;
}

// The last step's force cancels out of the result, and so has no derivative.
bool flow_rate_hold_transpose(const Flow *flow, double beta, double *by_velocity,
                              const double *by_pressure, double *by_rate, Error *error) {
  const Space *space = flow->space;
  const UnitResponse *unit = flow->response;
  if (!unit) return true;
  if (!respond(flow, beta, flow_viscosity(flow), error)) return false;
  const double by_force = vector_dot(space->field_size, by_velocity, unit->velocity) -
                          beta * vector_dot(space->pressure_size, by_pressure, unit->potential);
  const double by_mean = by_force / unit->mean;
  flow_rate_add_uniform(flow, -mesh_sum(space->mesh, by_mean) / space->volume, by_velocity);
  if (by_rate) *by_rate += unit->mean_per_rate * by_mean;
  return true;
}

// The mean is B's sum of the velocity over the volume. A volumetric flow is that sum over the
// period.
void flow_rate_add_shape(const Flow *flow, double by_rate, const double *adjoint, double force,
                         const double *velocity, const ShapeLoad *shape) {
  if (!flow->response) return;
  const Space *space = flow->space;
  const FlowRate rate = flow->operators->problem.flow_rate;
  const double per_volume = 1 / flow->response->mean_per_rate / space->volume;
  const double by_sum = -mesh_sum(space->mesh, by_rate) * per_volume;
  const double mean = rate.volumetric ? 0 : flow->data->flow_rate;
  const size_t start = start_of_axis(flow);
  for (LocalIndex i = 0; i < space->mesh->node_count; i++)
    shape->masses[i] +=
        space->mass[i] * (force * adjoint[start + i] + by_sum * (velocity[start + i] - mean));
  if (rate.volumetric) shape->periods[rate.axis] += by_rate * per_volume * flow->data->flow_rate;
}

bool flow_rate_project(const Flow *flow, double rate, double *velocity, double *impulse,
                       Error *error) {
  *impulse = 0;
  if (!flow->response) return true;
  if (!respond(flow, 1, 0, error)) return false;
  *impulse = add_response(flow, flow->response->mean_per_rate * rate, velocity);
  return true;
}

void flow_rate_add_pulse(const Flow *flow, double impulse, double *load) {
  if (!flow->response) return;
  flow_rate_add_uniform(flow, impulse, load);
  divergence_transpose_add(flow->space, -impulse, flow->response->potential, load);
}

void flow_rate_add_pressure(const Flow *flow, double impulse, double *pressure) {
  if (flow->response)
    vector_add(flow->space->pressure_size, -impulse, flow->response->potential, pressure);
}

double flow_rate_derivative(const Flow *flow, double impulse) {
  const double volume = vector_sum(flow->space->mesh->node_count, flow->space->mass);
  return -impulse * volume * flow->response->mean_per_rate;
}

void flow_rate_forecast(const Flow *flow, double *velocity) {
  if (!flow->response) return;
  const double lack =
      flow->response->mean_per_rate * flow->data->flow_rate - flow_rate_mean(flow, velocity);
  double *shift = flow->work.load;
  vector_zero(flow->space->field_size, shift);
  vector_fill(flow->space->mesh->node_count, lack, shift + start_of_axis(flow));
  boundary_mask(flow->operators->fields[FIELD_VELOCITY].boundary, shift);
  vector_add(flow->space->field_size, 1, shift, velocity);
}
