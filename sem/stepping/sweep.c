#include "sem/stepping/sweep.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/vector.h"

// A blow-up is caught before it overflows, so that a run cannot end on its last finite states. Very
// viscous flows are stable at a large CFL number, so the energy must be leaping too. With
// subcycling, it is a substep's CFL number that counts.
static const double RUNAWAY_CFL = 100, RUNAWAY_GROWTH = 100;
// A variable step hides a blow-up by shrinking without end.
static const double SMALLEST_STEP_RATIO = 1e-10;

void sweep_init(Sweep *sweep, Pool *pool, const Flow *flow) {
  *sweep = (Sweep){.pool = pool, .flow = flow, .parts = {.pool = pool}};
  flow_create_state(flow, pool, &sweep->state);
  if (flow->stepping.stop != STOP_WHEN_STEADY) return;
  sweep->previous = pool_doubles(pool, flow->operators->whole.field_size);
  parts_add_plain(&sweep->parts, "change", &sweep->change, sizeof sweep->change);
}

bool sweep_is_steady(const Sweep *sweep) {
  return sweep->change < sweep->flow->stepping.steady_tolerance;
}

static bool is_finished(const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *clock = &sweep->state.clock;
  if (stepping->stop == STOP_WHEN_STEADY)
    return sweep_is_steady(sweep) || clock->step >= stepping->steps;
  const int64_t steps = stepping_known_steps(stepping);
  return steps < 0 ? stepping_has_ended(stepping, clock->time) : clock->step >= steps;
}

static void measure(Sweep *sweep) {
  const int timer = profiler_enter(sweep->flow->space->mesh->profiler, "energy and CFL");
  const Flow *flow = sweep->flow;
  const Clock *clock = &sweep->state.clock;
  sweep->dt = clock->dt[clock->step > 0];
  sweep->cfl = sweep->dt * flow_cfl_rate(flow, sweep->state.velocity);
  sweep->energy = space_dot(flow->space, sweep->state.velocity, sweep->state.velocity) / 2;
  sweep->finished = is_finished(sweep);
  profiler_leave(sweep->flow->space->mesh->profiler, timer);
}

static bool show(const Sweep *sweep, Error *error) {
  Profiler *profiler = sweep->flow->space->mesh->profiler;
  const int timer = profiler_enter(profiler, "output");
  const bool shown =
      !sweep->observer.see || sweep->observer.see(sweep->observer.context, sweep, error);
  profiler_leave(profiler, timer);
  return shown;
}

bool sweep_reset(Sweep *sweep, const double *initial, Error *error) {
  flow_start(sweep->flow, &sweep->state, initial);
  sweep->change = INFINITY;
  sweep->timed_steps = 0;
  sweep->step_seconds = sweep->flow_seconds = 0;
  measure(sweep);
  means_add(&sweep->means, &sweep->state, sweep->finished);
  return isfinite(sweep->energy) ||
         error_set(error, ERROR_INPUT, "the initial field's energy is too large to represent");
}

bool sweep_begin(Sweep *sweep, Error *error) {
  measure(sweep);
  return show(sweep, error);
}

bool sweep_start(Sweep *sweep, const double *initial, Error *error) {
  return sweep_reset(sweep, initial, error) && show(sweep, error);
}

static const char *remedy_for_divergence(const Stepping *stepping) {
  if (stepping->substeps)
    return stepping->variable ? "lower targetCFL, raise subCyclingSteps or refine the mesh"
                              : "lower dt, raise subCyclingSteps or refine the mesh";
  return stepping->variable ? "lower targetCFL or refine the mesh"
                            : "lower dt, set variableDt = yes or refine the mesh";
}

static bool check_bounded(const Sweep *sweep, double cfl_before, double energy_before,
                          Error *error) {
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *clock = &sweep->state.clock;
  const bool finite = isfinite(sweep->energy);
  const bool runaway = cfl_before > RUNAWAY_CFL * fmax(1, stepping->substeps) &&
                       sweep->energy > RUNAWAY_GROWTH * energy_before;
  const double longest = fmin(stepping->dt, clock->time - stepping->start_time);
  const bool stalled = !sweep->finished && clock->dt[0] < SMALLEST_STEP_RATIO * longest &&
                       sweep->energy > energy_before;
  if (finite && !runaway && !stalled) return true;
  error_set(error, ERROR_RUN,
            "the flow diverged at step %" PRId64 " (t = %g), with a CFL number of %.3g; %s",
            clock->step, clock->time, finite ? sweep->cfl : cfl_before,
            remedy_for_divergence(stepping));
  return error_mark_inevitable(error);
}

// A scalar may blow up on its own, by its source or by convection.
static bool check_scalars(const Sweep *sweep, Error *error) {
  const Operators *operators = sweep->flow->operators;
  const Clock *clock = &sweep->state.clock;
  for (const Field *field = operators->fields + 1;
       field < operators->fields + operators->field_count; field++) {
    if (isfinite(space_norm(&field->space, sweep->state.values + field->start))) continue;
    error_set(error, ERROR_RUN,
              "the %s diverged at step %" PRId64 " (t = %g), with a CFL number of %.3g; lower dt",
              field->given->name, clock->step, clock->time, sweep->cfl);
    return error_mark_inevitable(error);
  }
  return true;
}

static bool record_size(Sweep *sweep, Error *error) {
  const Flow *flow = sweep->flow;
  const Clock *clock = &sweep->state.clock;
  if (!flow->stepping.variable || flow->stepping.sizes) return true;
  if (clock->step >= sweep->size_capacity) {
    double *sizes =
        pool_grow(sweep->pool, sweep->sizes, sizeof *sizes, &sweep->size_capacity, clock->step);
    if (sizes) sweep->sizes = sizes;
    if (!pool_agree(sweep->pool, flow->space->mesh->comm, error)) return false;
  }
  sweep->sizes[clock->step] = clock->dt[0];
  return true;
}

Stepping sweep_steps_taken(const Sweep *sweep, int64_t count) {
  Stepping stepping = sweep->flow->stepping;
  stepping.stop = STOP_AT_STEP;
  stepping.steps = count;
  stepping.sizes = sweep->sizes;
  return stepping;
}

static bool take_step(Sweep *sweep, Error *error) {
  const double start = clock_seconds(), cfl_before = sweep->cfl, energy_before = sweep->energy;
  const Flow *flow = sweep->flow;
  const Space *space = &flow->operators->whole;
  if (sweep->previous) vector_copy(space->field_size, sweep->state.values, sweep->previous);
  if (!record_size(sweep, error)) return false;
  if (!flow_step(flow, &sweep->state, error)) return error_mark_inevitable(error);
  sweep->flow_seconds += clock_seconds() - start;
  if (sweep->previous) {
    vector_add(space->field_size, -1, sweep->state.values, sweep->previous);
    sweep->change = space_rms(space, sweep->previous) / sweep->state.clock.dt[1];
  }
  measure(sweep);
  means_add(&sweep->means, &sweep->state, sweep->finished);
  sweep->step_seconds += clock_seconds() - start;
  sweep->timed_steps++;
  return check_bounded(sweep, cfl_before, energy_before, error) && check_scalars(sweep, error);
}

bool sweep_step(Sweep *sweep, Error *error) {
  Profiler *profiler = sweep->flow->space->mesh->profiler;
  const int64_t step = sweep->state.clock.step;
  const int timer = profiler_enter(profiler, PHASE_NAMES[PHASE_FORWARD]);
  const bool stepped = take_step(sweep, error);
  profiler_leave_step(profiler, timer, PHASE_FORWARD, step);
  return stepped && show(sweep, error);
}

bool sweep_run(Sweep *sweep, const double *initial, Error *error) {
  bool running = sweep_start(sweep, initial, error);
  while (running && !sweep->finished) running = sweep_step(sweep, error);
  return running;
}
