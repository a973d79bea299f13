#include "sem/stepping/step_size.h"

#include <float.h>
#include <math.h>

#include "base/vector.h"
#include "sem/operators/cfl.h"

// How much longer than the last a step may be.
static const double STEP_GROWTH = 1.2;

// The velocity that the data add or take away within a step may have this share of the target CFL
// number. So a step ends near the target, and data that start or stop a flow take several steps.
static const double CHANGE_SHARE = 0.1;

// Data are sampled at this many points of a span as long as the run so far. So a run's first steps,
// which no flow limits yet, are searched closely, and late ones cost one sample. The half keeps
// rounding from deciding a count, and round periods from hiding between the samples.
static const double SAMPLES_A_RUN = 100.5;

bool step_size_follows_trend(const Flow *flow) {
  return flow->problem.stepping.variable && flow->looks_ahead && !flow->recorded_steps &&
         (flow->force || flow->boundary.unsteady);
}

// Adds to the forecast what the force at a time gives it over a span. Pressure and viscosity may
// balance the force of the last step, so that much is left to the trend.
static bool push(Flow *flow, double time, double span, Error *error) {
  const Space *space = flow->space;
  const VectorFunction *force = &flow->problem.force;
  const bool started = flow->state.clock.step > 0;
  if (!flow->force || (started && !force->unsteady)) return true;
  double *change = flow->load;
  if (!space_sample(space, force, time, change, error)) return false;
  if (flow->force_change) vector_add(space->field_size, 1, flow->force_change, change);
  for (size_t i = 0; started && i < space->field_size; i++)
    change[i] -= flow->force[i] / space->mass[i % space->mesh->node_count];
  boundary_mask(&flow->boundary, change);
  vector_add(space->field_size, span, change, flow->forecast);
  return true;
}

static bool impose(Flow *flow, double time, Error *error) {
  const Boundary *boundary = &flow->boundary;
  if (!boundary->unsteady) {
    boundary_impose(boundary, flow->forecast);
    return true;
  }
  if (!boundary_sample(boundary, time, flow->forecast, error)) return false;
  if (boundary->change) boundary_add_patches(boundary, 1, boundary->change, flow->forecast);
  return true;
}

static int count_samples(const Flow *flow, double dt) {
  const Clock *clock = &flow->state.clock;
  const bool varies =
      flow->boundary.unsteady || flow->problem.force.unsteady || (flow->force && clock->step == 0);
  const double elapsed = clock->time - flow->problem.stepping.start_time;
  return varies ? (int)fmax(1, ceil(SAMPLES_A_RUN * (dt / (elapsed + dt)))) : 1;
}

static double rate_of_change(Flow *flow) {
  vector_copy(flow->space->field_size, flow->forecast, flow->load);
  vector_add(flow->space->field_size, -1, flow->state.velocity, flow->load);
  return cfl_rate(flow->space, flow->courant, flow->load);
}

// Follows a forecast of the velocity through a step, and says how far it gets before it has changed
// too much. `trend` is how fast the CFL rate has been rising.
static double follow_forecast(Flow *flow, double dt, int count, double trend) {
  const double allowed = CHANGE_SHARE * flow->problem.stepping.target_cfl, spacing = dt / count;
  double peak = 0;
  vector_copy(flow->space->field_size, flow->state.velocity, flow->forecast);
  for (int sample = 1; sample <= count; sample++) {
    const double reach = sample < count ? sample * spacing : dt;
    const double time = flow->state.clock.time + reach;
    // The run may end before data that are not finite. If it does not, a step will report them.
    Error unmet;
    if (!push(flow, time, spacing, &unmet) || !impose(flow, time, &unmet)) return reach - spacing;
    peak = fmax(peak, rate_of_change(flow) + reach * trend);
    if (reach * peak > allowed) return fmax(reach - spacing, allowed / peak);
  }
  return dt;
}

// If the first sample is already too far, the span up to it is searched in the same way.
static double look_ahead(Flow *flow, double dt, double trend) {
  for (;;) {
    const int count = count_samples(flow, dt);
    const double reach = follow_forecast(flow, dt, count, trend);
    dt /= count;
    if (reach >= dt) return reach;
    if (count == 1 || dt < DBL_EPSILON * flow->problem.stepping.dt) return reach > 0 ? reach : dt;
  }
}

double step_size_choose(Flow *flow, double rate_before) {
  const Stepping *stepping = &flow->problem.stepping;
  const Clock *clock = &flow->state.clock;
  const double rate = flow_cfl_rate(flow);
  double dt = fmin(stepping->dt, stepping->target_cfl / rate);
  if (clock->step > 0) dt = fmin(dt, STEP_GROWTH * clock->dt[1]);
  if (stepping->stop == STOP_AT_TIME) {
    if (stepping_has_ended(stepping, clock->time)) return dt;
    dt = fmin(dt, stepping->end_time - clock->time);
  }
  if (!flow->looks_ahead) return dt;
  if (clock->step == 0) return look_ahead(flow, dt, 0);
  if (!step_size_follows_trend(flow)) return dt;
  return look_ahead(flow, dt, fmax(0, rate - rate_before) / clock->dt[1]);
}
