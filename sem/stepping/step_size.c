#include "sem/stepping/step_size.h"

#include <float.h>
#include <math.h>

#include "base/vector.h"
#include "sem/stepping/flow_rate.h"

// How much longer than the last a step may be.
static const double STEP_GROWTH = 1.2;

// The velocity that the data add or take away within a step may have this share of the target CFL
// number. So a step ends near the target, and data that start or stop a flow take several steps.
static const double CHANGE_SHARE = 0.1;

// Data are sampled at this many points of a span as long as the run so far. So a run's first steps,
// which no flow limits yet, are searched closely, and late ones cost one sample. The half keeps
// rounding from deciding a count, and round periods from hiding between the samples.
static const double SAMPLES_A_RUN = 100.5;

static const double FIRST_STEP_SHARE = 1e-4;

// The velocity's data, and the state whose next step is sought.
typedef struct {
  const Flow *flow;
  const FlowState *state;
  const Field *field;
  const FieldData *data;
} Forecast;

static bool follows_trend(const Flow *flow) {
  const Stepping *stepping = &flow->stepping;
  const FieldData *data = &flow->data->fields[FIELD_VELOCITY];
  return stepping->variable && !stepping->ignores_data && !stepping->sizes &&
         (data->source || data->boundary.boundary->unsteady);
}

double step_size_rate_before(const Flow *flow, const FlowState *state) {
  return follows_trend(flow) ? flow_cfl_rate(flow, state->velocity) : 0;
}

// Adds to the forecast what the force at a time gives it over a span. Pressure and viscosity may
// balance the force of the last step, so that much is left to the trend.
static bool push(const Forecast *self, double time, double span, Error *error) {
  const Flow *flow = self->flow;
  const Space *space = flow->space;
  const bool started = self->state->clock.step > 0;
  if (!self->data->source || (started && !field_source_varies(self->field->given))) return true;
  double *change = flow->work.load;
  if (!flow_data_sample_source(flow->data, FIELD_VELOCITY, self->state->values, time, change,
                               error))
    return false;
  for (size_t i = 0; started && i < space->field_size; i++)
    change[i] -= self->data->source[i] / space->mass[i % space->mesh->node_count];
  boundary_mask(self->field->boundary, change);
  vector_add(space->field_size, span, change, flow->work.forecast);
  return true;
}

static bool impose(const Forecast *self, double time, Error *error) {
  const BoundaryValues *values = &self->data->boundary;
  double *forecast = self->flow->work.forecast;
  if (!values->boundary->unsteady) {
    boundary_values_impose(values, forecast);
    return true;
  }
  if (!boundary_sample(values->boundary, time, forecast, error)) return false;
  if (values->change) boundary_add_patches(values->boundary, 1, values->change, forecast);
  return true;
}

static int count_samples(const Forecast *self, double dt) {
  const Clock *clock = &self->state->clock;
  const bool varies = self->field->boundary->unsteady || self->field->given->source.unsteady ||
                      (self->data->source && clock->step == 0);
  const double elapsed = clock->time - self->flow->stepping.start_time;
  return varies ? (int)fmax(1, ceil(SAMPLES_A_RUN * (dt / (elapsed + dt)))) : 1;
}

static double rate_of_change(const Forecast *self) {
  const Flow *flow = self->flow;
  vector_copy(flow->space->field_size, flow->work.forecast, flow->work.load);
  vector_add(flow->space->field_size, -1, self->state->velocity, flow->work.load);
  return flow_cfl_rate(flow, flow->work.load);
}

// Follows a forecast of the velocity through a step, and says how far it gets before it has changed
// too much. `trend` is how fast the CFL rate has been rising.
static double follow_forecast(const Forecast *self, double dt, int count, double trend) {
  const Flow *flow = self->flow;
  const double allowed = CHANGE_SHARE * flow->stepping.target_cfl, spacing = dt / count;
  double peak = 0;
  vector_copy(flow->space->field_size, self->state->velocity, flow->work.forecast);
  if (self->state->clock.step == 0) flow_rate_forecast(flow, flow->work.forecast);
  for (int sample = 1; sample <= count; sample++) {
    const double reach = sample < count ? sample * spacing : dt;
    const double time = self->state->clock.time + reach;
    // The run may end before data that are not finite. If it does not, a step will report them.
    Error unmet;
    if (!push(self, time, spacing, &unmet) || !impose(self, time, &unmet)) return reach - spacing;
    peak = fmax(peak, rate_of_change(self) + reach * trend);
    if (reach * peak > allowed) return fmax(reach - spacing, allowed / peak);
  }
  return dt;
}

// If the first sample is already too far, the span up to it is searched in the same way.
static double look_ahead(const Flow *flow, const FlowState *state, double dt, double trend) {
  const Forecast forecast = {flow, state, &flow->operators->fields[FIELD_VELOCITY],
                             &flow->data->fields[FIELD_VELOCITY]};
  for (;;) {
    const int count = count_samples(&forecast, dt);
    const double reach = follow_forecast(&forecast, dt, count, trend);
    dt /= count;
    if (reach >= dt) return reach;
    if (count == 1 || dt < DBL_EPSILON * flow->stepping.dt) return reach > 0 ? reach : dt;
  }
}

// A force that depends on the state may be zero at first, as buoyancy is before any heat has come
// in. So the run starts with a small share of its own time scales, and its steps grow from there.
static double first_step_with_reaction(const Flow *flow) {
  const Stepping *stepping = &flow->stepping;
  const double square = pow(flow->space->volume, 2.0 / flow->space->mesh->dimension);
  double shortest =
      stepping->stop == STOP_AT_TIME ? stepping->end_time - stepping->start_time : INFINITY;
  for (int i = 0; i < flow->operators->field_count; i++)
    shortest = fmin(shortest, square / flow->data->fields[i].diffusivity);
  return FIRST_STEP_SHARE * shortest;
}

double step_size_choose(const Flow *flow, const FlowState *state, double rate_before) {
  const Stepping *stepping = &flow->stepping;
  const Clock *clock = &state->clock;
  if (!stepping->variable) return stepping->dt;
  if (stepping->sizes && clock->step < stepping->steps) return stepping->sizes[clock->step];
  const double rate = flow_cfl_rate(flow, state->velocity);
  double dt = fmin(stepping->dt, stepping->target_cfl / rate);
  if (clock->step > 0) dt = fmin(dt, STEP_GROWTH * clock->dt[1]);
  if (stepping->stop == STOP_AT_TIME) {
    if (stepping_has_ended(stepping, clock->time)) return dt;
    dt = fmin(dt, stepping->end_time - clock->time);
  }
  if (stepping->ignores_data) return dt;
  if (clock->step == 0 && flow->operators->problem.velocity.reaction.evaluate)
    dt = fmin(dt, first_step_with_reaction(flow));
  if (clock->step == 0) return look_ahead(flow, state, dt, 0);
  if (!follows_trend(flow)) return dt;
  return look_ahead(flow, state, dt, fmax(0, rate - rate_before) / clock->dt[1]);
}
