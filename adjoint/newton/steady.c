#include "adjoint/newton/steady.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/vector.h"

// A step's curvature is the part of the new residual that the linearization did not foresee, over
// the old residual. The shift is chosen to give the first of these, and a step above the second is
// taken back.
static const double AIMED_CURVATURE = 0.5, MOST_CURVATURE = 2;
// A step that is this share of the flow counts as having the aimed curvature, however well the
// residual does. The first is exempt, since a rough start may be rest.
static const double AIMED_LENGTH = 0.5;
// The most by which one step may change the pace, which is the residual over the step's length.
static const double MOST_SLOWING = 30;
// Of the pace.
static const double NEGLIGIBLE_SHIFT = 1e-3;
// A step that is this small a share of the values is rounding, unless the residual would change
// them by the second share while the flow crosses the domain.
static const double ROUNDING = 1e-11, MOST_ROUNDING = 1e-7;
// In small units the usual tolerance may be no test at all, so with it the residual must also fall
// to this share of the values, over that time.
static const double MOST_RELATIVE_RESIDUAL = 1e-5;
// The limits on the tolerance of a step's solve.
static const double LOOSEST_SOLVE = 0.03, TIGHTEST_SOLVE = 1e-6;

static const Space *whole_of(const Steady *self) {
  return &self->flow.operators->whole;
}

static void declare(const Space *whole, StateParts *parts, SteadyIterate *iterate) {
  iterate->values = parts_add_array(parts, "values", PART_FIELD, whole->field_size);
  iterate->multipliers.pressure =
      parts_add_array(parts, "pressure", PART_PRESSURE, whole->pressure_size);
  parts_add_plain(parts, "force", &iterate->multipliers.force, sizeof(double));
  parts_add_plain(parts, "residual", &iterate->residual, sizeof(double));
  parts_add_plain(parts, "drift", &iterate->drift, sizeof iterate->drift);
}

bool steady_create(const Flow *flow, NewtonLimits limits, bool series, Steady **created,
                   Error *error) {
  const Space *whole = &flow->operators->whole;
  Steady *self = *created = pool_create_owner(whole->mesh->comm, sizeof *self, error);
  if (!self) return false;
  Pool *pool = self->parts.pool = &self->pool;
  const Flow tight = flow_tightened(flow);
  self->flow = flow_without_subcycling(&tight);
  self->limits = limits;
  parts_add_plain(&self->parts, "progress", &self->progress, sizeof self->progress);
  parts_add_plain(&self->parts, "control", &self->control, sizeof self->control);
  declare(whole, &self->parts, &self->present);
  declare(whole, &self->parts, &self->best);
  declare(whole, &(StateParts){.pool = pool}, &self->trial);
  self->rate = parts_add_array(&self->parts, "rate", PART_FIELD, whole->field_size);
  if (series) self->warm_start = pool_doubles(pool, whole->field_size);
  self->step = pool_doubles(pool, whole->field_size);
  self->trial_rate = pool_doubles(pool, whole->field_size);
  self->load = pool_doubles(pool, whole->field_size);
  conserved_init(&self->conserved, pool, &self->flow);
  const ShiftedPlan plan = {limits.march, false, &self->parts,
                            &self->watch, NULL,  &self->conserved};
  if (pool_agree(pool, whole->mesh->comm, error) &&
      shifted_create(&self->flow, plan, &self->solver, error))
    return true;
  steady_destroy(created);
  return false;
}

void steady_destroy(Steady **self) {
  if (!*self) return;
  shifted_destroy(&(*self)->solver);
  pool_free(&(*self)->pool);
  *self = NULL;
}

static void copy_iterate(const Space *whole, const SteadyIterate *from, SteadyIterate *to) {
  vector_copy(whole->field_size, from->values, to->values);
  vector_copy(whole->pressure_size, from->multipliers.pressure, to->multipliers.pressure);
  to->multipliers.force = from->multipliers.force;
  to->residual = from->residual;
  to->drift = from->drift;
}

static bool evaluate_trial(Steady *self, Error *error) {
  SteadyIterate *trial = &self->trial;
  if (!jacobian_admit(&self->flow, trial->values, error) ||
      !jacobian_rate(&self->flow, trial->values, &trial->multipliers, self->load, self->trial_rate,
                     error))
    return error_mark_inevitable(error);
  trial->drift = conserved_remove(&self->conserved, self->trial_rate);
  trial->residual = space_rms(whole_of(self), self->trial_rate);
  if (isfinite(trial->residual)) return true;
  error_set(error, ERROR_RUN, "the flow's rate of change is too large to represent");
  return error_mark_inevitable(error);
}

static void accept_trial(Steady *self) {
  const Space *whole = whole_of(self);
  copy_iterate(whole, &self->trial, &self->present);
  vector_copy(whole->field_size, self->trial_rate, self->rate);
  if (self->trial.residual > self->progress.residual) return;
  copy_iterate(whole, &self->trial, &self->best);
  self->progress.residual = self->trial.residual;
  self->progress.drift = self->trial.drift;
}

// The conserved means are the guess's, even from a warm start.
static bool begin(Steady *self, const double *guess, Error *error) {
  const Space *whole = whole_of(self);
  self->progress = (NewtonProgress){.residual = INFINITY};
  self->control.shift = self->control.size = 0;
  self->control.curvature = 1;
  self->control.is_stalled = self->control.is_polished = false;
  vector_copy(whole->field_size, self->has_warm_start ? self->warm_start : guess,
              self->trial.values);
  vector_copy(whole->field_size, guess, self->step);
  vector_add(whole->field_size, -1, self->trial.values, self->step);
  conserved_measure(&self->conserved, self->step);
  conserved_add(&self->conserved, 1, self->conserved.means, self->trial.values);
  vector_zero(whole->pressure_size, self->trial.multipliers.pressure);
  self->trial.multipliers.force = 0;
  if (!evaluate_trial(self, error)) return false;
  accept_trial(self);
  self->progress.begun = true;
  watch_tell(&self->watch, true, "Newton  iteration 0  residual %.3e", self->present.residual);
  return true;
}

// A solve need be no more exact than the curvature, or than the tolerance asks for. A step beyond
// the tolerance is the last, and so is as exact as it can be.
static bool find_step(Steady *self, Error *error) {
  const double lack = self->limits.tolerance / self->present.residual;
  const double enough = lack < 1 ? fmax(self->control.curvature, 0.3 * lack) : 0;
  ShiftedSolve solve = {.tolerance = fmin(LOOSEST_SOLVE, fmax(TIGHTEST_SOLVE, enough))};
  space_weigh(whole_of(self), 1, self->rate, self->step);
  return shifted_prepare(self->solver, self->present.values, self->control.shift, error) &&
         shifted_solve(self->solver, &solve, (ComplexField){self->step, NULL}, error);
}

// Gives the step's curvature, which is infinite if the flow has no value there.
static bool try_step(Steady *self, double *curvature, Error *error) {
  const Space *whole = whole_of(self);
  copy_iterate(whole, &self->present, &self->trial);
  vector_add(whole->field_size, 1, self->step, self->trial.values);
  *curvature = INFINITY;
  if (!evaluate_trial(self, error)) return !error->external;
  vector_copy(whole->field_size, self->trial_rate, self->load);
  vector_add(whole->field_size, -self->control.shift, self->step, self->load);
  *curvature = space_rms(whole, self->load) / self->present.residual;
  return true;
}

static void tell(const Steady *self, bool accepted) {
  char note[64] = "";
  if (!accepted)
    snprintf(note, sizeof note, "  (the step was taken back)");
  else if (self->control.shift > 0)
    snprintf(note, sizeof note, "  (pseudo-time step %.2g)", 1 / self->control.shift);
  watch_tell(&self->watch, true, "Newton  iteration %" PRId64 "  residual %.3e%s",
             self->progress.iterations, self->present.residual, note);
}

static bool is_rounding(const Steady *self, double length) {
  const double *values = self->present.values;
  const double size = space_rms(whole_of(self), values);
  return length <= ROUNDING * size &&
         self->present.residual <= MOST_ROUNDING * size * jacobian_slow_rate(&self->flow, values);
}

// The equations are quadratic, so the curvature goes as the residual over the square of the pace;
// and the pace rises with the shift. The pace also has the fast modes in it, so the shift falls
// more warily than that would say.
static double choose_shift(double shift, double pace, double curvature) {
  const double slowing = fmin(sqrt(curvature / AIMED_CURVATURE), MOST_SLOWING);
  const double chosen =
      fmax(shift + pace * (slowing - 1), slowing < 1 ? shift * pow(slowing, 1.5) : 0);
  return chosen < NEGLIGIBLE_SHIFT * pace ? 0 : chosen;
}

static bool iterate(Steady *self, Error *error) {
  const Space *whole = whole_of(self);
  const double before = self->present.residual;
  double curvature = 0;
  if (!find_step(self, error) || !try_step(self, &curvature, error)) return false;
  const double length = space_rms(whole, self->step), size = self->control.size;
  self->control.is_stalled = curvature > AIMED_CURVATURE && is_rounding(self, length);
  self->control.is_polished = before <= self->limits.tolerance;
  if (size > 0)
    curvature = fmax(curvature, AIMED_CURVATURE * pow(length / (AIMED_LENGTH * size), 2));
  const bool accepted = curvature <= MOST_CURVATURE;
  if (accepted) {
    accept_trial(self);
    self->control.size = fmax(size, space_rms(whole, self->present.values));
  }
  self->progress.iterations++;
  tell(self, accepted);
  const double pace =
      isnormal(length) ? before / length : jacobian_slow_rate(&self->flow, self->present.values);
  self->control.curvature = curvature * self->present.residual / before;
  self->control.shift = choose_shift(self->control.shift, pace, self->control.curvature);
  return true;
}

static bool is_spent(const Steady *self) {
  return self->control.is_stalled || self->progress.iterations >= self->limits.iterations;
}

// A flow that comes to rest is held against the size that it had.
static bool has_converged(const Steady *self) {
  const double *values = self->best.values, residual = self->progress.residual;
  if (self->control.is_stalled) return newton_accepts_stall(self->limits, self->progress);
  if (residual > self->limits.tolerance) return false;
  if (residual == 0 || is_spent(self)) return true;
  const double size = fmax(self->control.size, space_rms(whole_of(self), values));
  return (!self->warm_start || self->control.is_polished) &&
         (!newton_has_usual_tolerance(self->limits) ||
          residual <= MOST_RELATIVE_RESIDUAL * size * jacobian_slow_rate(&self->flow, values));
}

bool steady_find(Steady *self, const double *guess, FlowState *state, Error *error) {
  const bool resumes = self->resume && self->progress.begun;
  self->resume = false;
  conserved_find(&self->conserved, guess,
                 (double *[]){self->trial.values, self->trial_rate, self->step, self->load});
  if (!resumes && !begin(self, guess, error)) return false;
  while (!has_converged(self) && !is_spent(self))
    if (!iterate(self, error) || !watch_rest(&self->watch, false, error)) return false;
  steady_fill_state(self, state);
  if (!watch_rest(&self->watch, true, error)) return false;
  if (has_converged(self))
    return newton_check_drift(&self->flow, self->best.values, self->limits, self->progress, error);
  return newton_give_up(
      self->limits, self->progress, self->control.is_stalled,
      "start from a nearer flow, such as the steady one at a lower Reynolds number", error);
}

void steady_fill_state(const Steady *self, FlowState *state) {
  flow_start(&self->flow, state, self->best.values);
  vector_copy(whole_of(self)->pressure_size, self->best.multipliers.pressure, state->pressure);
  state->driving_force = self->best.multipliers.force;
}

void steady_keep_warm_start(Steady *self) {
  vector_copy(whole_of(self)->field_size, self->best.values, self->warm_start);
  self->has_warm_start = true;
}

void steady_declare_warm_start(Steady *self, StateParts *parts) {
  parts_add_plain(parts, "is_anchored", &self->has_warm_start, sizeof self->has_warm_start);
  parts_add(parts, (PartType){"anchor", .kind = PART_FIELD}, self->warm_start,
            whole_of(self)->field_size * sizeof(double));
}

double steady_duration(const Steady *self) {
  return 1 / jacobian_slow_rate(&self->flow, self->best.values);
}
