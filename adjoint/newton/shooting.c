#include "adjoint/newton/shooting.h"

#include <inttypes.h>
#include <math.h>

#include "adjoint/newton/forcing.h"
#include "base/vector.h"

// The size of a difference, relative to the values or to the period.
static const double DIFFERENCE = 1e-6;
// The limits on the tolerance of a step's solve. Differences allow no tighter one.
static const double LOOSEST_SOLVE = 0.03, TIGHTEST_SOLVE = 1e-4;
// The first run looks for the flow's closest return within this share of the guess, and no step
// changes the period by more.
static const double PERIOD_RANGE = 0.25;
// A step that is this small a share of the values is rounding.
static const double ROUNDING = 1e-11;
// A flow is taken for steady if a period's motion is below this share of it. So is one that has
// slowed by the second factor, and still fails to return by the third share of its motion.
static const double LEAST_MOTION = 1e-8, SLOWING = 1e-2, LEAST_MISS = 1e-3;
enum { HALVINGS = 4 };

static const Space *whole_of(const Shooting *self) {
  return &self->flow.operators->whole;
}

static void declare(size_t size, StateParts *parts, Shot *shot) {
  shot->start = parts_add_array(parts, "start", PART_FIELD, size);
  shot->end = parts_add_array(parts, "end", PART_FIELD, size);
  parts_add_plain(parts, "period", &shot->period, sizeof(double));
  parts_add_plain(parts, "residual", &shot->residual, sizeof(double));
  parts_add_plain(parts, "drift", &shot->drift, sizeof shot->drift);
}

static bool poll(void *context, const Sweep *sweep, Error *error) {
  (void)sweep;
  return watch_poll(&((const Shooting *)context)->watch, error);
}

bool shooting_create(const Flow *flow, NewtonLimits limits, Shooting **created, Error *error) {
  const Space *whole = &flow->operators->whole;
  const size_t size = whole->field_size;
  Shooting *self = *created = pool_create_owner(whole->mesh->comm, sizeof *self, error);
  if (!self) return false;
  Pool *pool = self->parts.pool = &self->pool;
  self->flow = flow_tightened(flow);
  self->flow.stepping.steps = stepping_known_steps(&flow->stepping);
  self->flow.stepping.stop = STOP_AT_STEP;
  self->limits = limits;
  self->forced = forcing_is_unsteady(flow->data);
  self->first_period = stepping_span(&flow->stepping);
  conserved_init(&self->conserved, pool, &self->flow);
  sweep_init(&self->sweep, pool, &self->flow);
  self->sweep.observer = (SweepObserver){poll, self};
  parts_add_plain(&self->parts, "progress", &self->progress, sizeof self->progress);
  parts_add_plain(&self->parts, "control", &self->control, sizeof self->control);
  declare(size, &self->parts, &self->present);
  declare(size, &self->parts, &self->best);
  declare(size, &(StateParts){.pool = pool}, &self->trial);
  self->step = pool_doubles(pool, size);
  self->motion = pool_doubles(pool, size);
  if (packed_field_init(&self->change, pool, flow->operators, false, error)) {
    self->gmres = gmres_create(&self->parts, self->change.packing.slices, limits.march.subspace,
                               NULL, &self->watch);
    if (pool_agree(pool, whole->mesh->comm, error)) return true;
  }
  shooting_destroy(created);
  return false;
}

void shooting_destroy(Shooting **self) {
  if (*self) pool_free(&(*self)->pool);
  *self = NULL;
}

Flow shooting_flow(const Shooting *self, double period) {
  Flow flow = self->flow;
  flow.stepping.dt = period / (double)flow.stepping.steps;
  return flow;
}

// Leaves a - b in the change, without its conserved means, which it returns.
static Drift subtract(const Shooting *self, const double *a, const double *b) {
  double *change = self->change.field.real;
  vector_copy(whole_of(self)->field_size, a, change);
  vector_add(whole_of(self)->field_size, -1, b, change);
  return conserved_remove(&self->conserved, change);
}

static double distance_between(const Shooting *self, const double *a, const double *b) {
  subtract(self, a, b);
  return space_rms(whole_of(self), self->change.field.real);
}

static bool shoot_trial(Shooting *self, double period, Error *error) {
  Shot *trial = &self->trial;
  self->flow = shooting_flow(self, trial->period = period);
  if (!sweep_run(&self->sweep, trial->start, error)) return false;
  vector_copy(whole_of(self)->field_size, self->sweep.state.values, trial->end);
  trial->drift = subtract(self, trial->end, trial->start);
  trial->drift.size /= period;
  trial->residual = space_rms(whole_of(self), self->change.field.real) / period;
  return true;
}

static void copy_shot(size_t size, const Shot *from, Shot *to) {
  vector_copy(size, from->start, to->start);
  vector_copy(size, from->end, to->end);
  to->period = from->period;
  to->residual = from->residual;
  to->drift = from->drift;
}

static void accept_trial(Shooting *self, const char *note) {
  const Shot *trial = &self->trial;
  copy_shot(whole_of(self)->field_size, trial, &self->present);
  watch_tell(&self->watch, true, "Newton  iteration %" PRId64 "  period %.10g  residual %.3e%s",
             self->progress.iterations, trial->period, trial->residual, note);
  if (trial->residual > self->progress.residual) return;
  copy_shot(whole_of(self)->field_size, trial, &self->best);
  self->progress.residual = trial->residual;
  self->progress.drift = trial->drift;
}

// Takes the time at which the flow comes nearest to its start, unless that is an end of the range.
static bool find_return(Shooting *self, const double *guess, double *period, Error *error) {
  const int64_t steps = self->flow.stepping.steps, range = (int64_t)(PERIOD_RANGE * (double)steps);
  self->flow = shooting_flow(self, *period);
  if (!sweep_start(&self->sweep, guess, error)) return false;
  int64_t nearest = steps;
  double least = INFINITY;
  for (int64_t step = 1; step <= steps + range; step++) {
    if (!sweep_step(&self->sweep, error)) return false;
    const double distance =
        step < steps - range ? INFINITY : distance_between(self, self->sweep.state.values, guess);
    if (distance < least) nearest = step;
    least = fmin(least, distance);
  }
  if (nearest > steps - range && nearest < steps + range)
    *period = (double)nearest * self->flow.stepping.dt;
  return true;
}

static bool begin(Shooting *self, const double *guess, Error *error) {
  double period = self->first_period;
  self->progress = (NewtonProgress){.residual = INFINITY};
  self->control.tolerance = LOOSEST_SOLVE;
  vector_copy(whole_of(self)->field_size, guess, self->trial.start);
  if (!(self->forced ? forcing_check_period(self->flow.data, guess, period, error)
                     : find_return(self, guess, &period, error)) ||
      !shoot_trial(self, period, error))
    return false;
  accept_trial(self, "");
  self->progress.begun = true;
  return watch_rest(&self->watch, false, error);
}

static double size_of_values(const Shooting *self) {
  return fmax(space_rms(whole_of(self), self->present.start),
              space_rms(whole_of(self), self->present.end));
}

static LinearMap newton_map(Shooting *self);

static bool find_motion(Shooting *self, Error *error) {
  const Shot *present = &self->present;
  const LinearMap map = newton_map(self);
  const double longer = present->period * (1 + DIFFERENCE);
  vector_copy(map.size, present->start, self->trial.start);
  if (!shoot_trial(self, longer, error)) return false;
  const double speed =
      distance_between(self, self->trial.end, present->end) / (longer - present->period);
  if (self->control.first_speed == 0) self->control.first_speed = speed;
  if (speed * present->period <= LEAST_MOTION * size_of_values(self) ||
      (speed < SLOWING * self->control.first_speed && present->residual > LEAST_MISS * speed)) {
    error_set(error, ERROR_RUN,
              "Newton's method found a steady flow, which has no period; start from a run that has "
              "come nearer to its cycle, or use nekadj steady");
    return error_mark_inevitable(error);
  }
  packing_pack(&self->change.packing, self->motion);
  const double length = sqrt(linear_map_dot(&map, self->motion, self->motion));
  vector_scale(map.size, 1 / length, self->motion);
  self->speed = length / (longer - present->period);
  return true;
}

// A vector's part along the motion stands for a change of the period, and the rest for one of the
// start. Leaves the latter in `rest` and in the change, and returns the former.
static double split(Shooting *self, const double *vector, double *rest) {
  const LinearMap map = newton_map(self);
  const double along = linear_map_dot(&map, self->motion, vector);
  if (rest != vector) vector_copy(map.size, vector, rest);
  vector_add(map.size, -along, self->motion, rest);
  packing_unpack(&self->change.packing, rest);
  return self->forced ? 0 : -along / self->speed;
}

// image = vector - M rest, where M is the derivative of a shot's end by its start.
static bool apply(void *context, const double *vector, double *image, Error *error) {
  Shooting *self = context;
  const size_t size = whole_of(self)->field_size;
  split(self, vector, image);
  const double length = space_rms(whole_of(self), self->change.field.real);
  const double distance = length > ROUNDING / sqrt(whole_of(self)->volume)
                              ? DIFFERENCE * size_of_values(self) / length
                              : 1;
  vector_copy(size, self->present.start, self->trial.start);
  vector_add(size, distance, self->change.field.real, self->trial.start);
  if (!shoot_trial(self, self->present.period, error)) return false;
  subtract(self, self->trial.end, self->present.end);
  packing_pack(&self->change.packing, image);
  vector_scale(size, -1 / distance, image);
  vector_add(size, 1, vector, image);
  return true;
}

static LinearMap newton_map(Shooting *self) {
  return (LinearMap){whole_of(self)->mesh->comm, self->change.packing.size, apply, self};
}

// What the boundaries fix is as the present shot has ended.
static void place_trial(Shooting *self, double share) {
  const size_t size = whole_of(self)->field_size;
  double *change = self->change.field.real, *start = self->trial.start;
  vector_copy(size, self->present.start, change);
  vector_add(size, -1, self->present.end, change);
  operators_mask(self->flow.operators, change);
  vector_copy(size, self->present.end, start);
  vector_add(size, 1, change, start);
  packing_unpack(&self->change.packing, self->step);
  vector_add(size, share, change, start);
}

// Where no share of the step helps, the flow runs on for a period, which brings it nearer to a
// stable cycle.
static bool take_step(Shooting *self, double by_period, Error *error) {
  const Shot *present = &self->present;
  double share = fmin(1, PERIOD_RANGE * present->period / fabs(by_period));
  for (int halving = 0; halving < HALVINGS; halving++) {
    place_trial(self, share);
    const bool shot = shoot_trial(self, present->period + share * by_period, error);
    if (!shot && !error->inevitable) return false;
    if (shot && self->trial.residual < (1 - share / 4) * present->residual) {
      accept_trial(self, share < 1 ? "  (a shortened step)" : "");
      return true;
    }
    share /= 2;
  }
  vector_copy(whole_of(self)->field_size, present->end, self->trial.start);
  if (!shoot_trial(self, present->period, error)) return false;
  accept_trial(self, "  (no step helped, so the flow ran on)");
  return true;
}

static bool iterate(Shooting *self, Error *error) {
  const LinearMap map = newton_map(self);
  const double before = self->present.residual;
  const double enough = fmin(LOOSEST_SOLVE, 0.3 * self->limits.tolerance / before);
  const GmresLimits limits = {fmax(self->control.tolerance, enough), MOST_GMRES_ITERATIONS};
  GmresResult result;
  subtract(self, self->present.end, self->present.start);
  packing_pack(&self->change.packing, self->step);
  if (!gmres_solve(self->gmres, &map, limits, self->step, &result, error)) return false;
  const double by_period = split(self, self->step, self->step);
  const bool tiny =
      space_rms(whole_of(self), self->change.field.real) <= ROUNDING * size_of_values(self);
  self->progress.iterations++;
  if (!take_step(self, by_period, error)) return false;
  const double gain = self->present.residual / before;
  self->control.is_stalled =
      tiny && gain > 0.5 && before * self->present.period <= ROUNDING * size_of_values(self);
  self->control.tolerance = fmin(LOOSEST_SOLVE, fmax(TIGHTEST_SOLVE, gain * gain));
  return watch_rest(&self->watch, false, error);
}

bool shooting_find(Shooting *self, const double *guess, Error *error) {
  self->flow = shooting_flow(self, self->first_period);
  conserved_find(
      &self->conserved, guess,
      (double *[]){self->trial.start, self->trial.end, self->step, self->change.field.real});
  if (!self->progress.begun && !begin(self, guess, error)) return false;
  for (;;) {
    if (!self->forced && !find_motion(self, error)) return false;
    if (self->progress.residual <= self->limits.tolerance ||
        (self->control.is_stalled && newton_accepts_stall(self->limits, self->progress)))
      return newton_check_drift(&self->flow, self->best.start, self->limits, self->progress, error);
    if (self->control.is_stalled || self->progress.iterations >= self->limits.iterations) break;
    if (!iterate(self, error)) return false;
  }
  return watch_rest(&self->watch, true, error) &&
         newton_give_up(self->limits, self->progress, self->control.is_stalled,
                        "start from a run that has come nearer to its cycle, with a better guess "
                        "of the period",
                        error);
}
