#include "adjoint/stability/polish.h"

#include <math.h>

#include "adjoint/krylov/ritz.h"

// The shift keeps this share of the run's rate away from the eigenvalue, where the matrix is
// singular.
static const double OFFSET = 1e-6;
// Inverse iteration has settled when it turns a mode by less than this.
static const double SETTLED = 1e-8;
// Of the tolerance: for the residual of one step, in which the pressure's own modes are the last to
// go; and for the correction, which shows the slow modes, whose residuals add up over a run.
static const double RESIDUAL_MARGIN = 0.05, CORRECTION_MARGIN = 0.1;
enum { MOST_INVERSE_ITERATIONS = 20, MOST_CORRECTIONS = 30 };
// The first steps give a field its older levels and its pressure, and the rest damp what is amiss
// in those.
enum { LIFTING_STEPS = 8, SMOOTHING_STEPS = 16 };

static const LinearRun *run_of(const Polish *self) {
  return self->propagators->run;
}

static double step_of(const Polish *self) {
  return run_of(self)->base->flow.stepping.dt;
}

bool polish_init(Polish *self, Propagator *propagators, double tolerance, Error *error) {
  const BaseFlow *base = propagators->run->base;
  *self =
      (Polish){.propagators = propagators, .whole = base_flow_space(base), .tolerance = tolerance};
  const size_t size = self->whole->field_size;
  self->modes[SIDE_DIRECT] = complex_field_create(&self->pool, size);
  self->modes[SIDE_ADJOINT] = complex_field_create(&self->pool, size);
  self->field = complex_field_create(&self->pool, size);
  self->correction = complex_field_create(&self->pool, size);
  self->vector = complex_field_create(&self->pool, propagators->packing.size);
  self->image = complex_field_create(&self->pool, propagators->packing.size);
  return pool_agree(&self->pool, self->whole->mesh->comm, error) &&
         factored_operator_create(&base->plain, &self->factored, error);
}

void polish_free(Polish *self) {
  factored_operator_destroy(&self->factored);
  pool_free(&self->pool);
}

// field = (s B - J)^-1 B field, or the same with J transposed.
static bool invert(const Polish *self, Side side, ComplexField field, Error *error) {
  complex_field_weigh(self->whole, field);
  return factored_operator_solve(self->factored, side == SIDE_ADJOINT, field, field, error) &&
         watch_poll(run_of(self)->plan.watch, error);
}

// Gives the eigenvalue of the inverse, or NaN.
static bool iterate_inverse(const Polish *self, Side side, double complex *factor, Error *error) {
  const size_t size = self->whole->field_size;
  const ComplexField mode = self->modes[side], last = self->field;
  for (int iteration = 0; iteration < MOST_INVERSE_ITERATIONS; iteration++) {
    complex_field_copy(size, mode, last);
    if (!invert(self, side, mode, error)) return false;
    *factor = complex_field_dot(self->whole, last, mode);
    const double norm = complex_field_norm(self->whole, mode);
    complex_field_scale(size, 1 / norm, mode);
    complex_field_scale(size, *factor / norm, last);
    complex_field_add(size, -1, mode, last);
    if (complex_field_norm(self->whole, last) <= SETTLED) return true;
  }
  *factor = NAN;
  return true;
}

bool polish_locate(Polish *self, const Eigenmode *rough, double complex *eigenvalue, Error *error) {
  const size_t size = self->whole->field_size;
  const LinearRun *run = run_of(self);
  const double complex shift =
      rough->eigenvalue + OFFSET / (step_of(self) * (double)run->plan.steps);
  double complex direct = 0, adjoint = 0;
  complex_field_copy(size, rough->field, self->modes[SIDE_DIRECT]);
  if (!factored_operator_factor(self->factored, &run->frozen, shift, error) ||
      !iterate_inverse(self, SIDE_DIRECT, &direct, error))
    return false;
  complex_field_copy(size, self->modes[SIDE_DIRECT], self->modes[SIDE_ADJOINT]);
  complex_field_conjugate(size, self->modes[SIDE_ADJOINT]);
  if (!iterate_inverse(self, SIDE_ADJOINT, &adjoint, error)) return false;
  *eigenvalue = isnan(creal(adjoint)) ? NAN : shift - 1 / direct;
  return true;
}

// Uses the field up.
static bool lift(const Polish *self, Side side, ComplexField field, ComplexField vector,
                 Error *error) {
  const Propagator *propagator = &self->propagators[side];
  return propagator_start(propagator, field.real, LIFTING_STEPS, vector.real, error) &&
         propagator_start(propagator, field.imaginary, LIFTING_STEPS, vector.imaginary, error);
}

// A field's share of this side's mode, up to a factor. The other side's is orthogonal to all the
// rest.
static double complex share_of(const Polish *self, Side side, ComplexField field) {
  return complex_field_product(
      self->whole, self->modes[side == SIDE_DIRECT ? SIDE_ADJOINT : SIDE_DIRECT], field);
}

// Takes so much of the vector's field from another that it has no share left. Returns how much.
static double complex remove_share(const Polish *self, Side side, ComplexField other) {
  const double complex amount = share_of(self, side, other) / share_of(self, side, self->field);
  complex_field_add(self->whole->field_size, -amount, self->field, other);
  return amount;
}

// Gives the vector's factor over one step, by a two-sided quotient, and how far the vector is from
// enough. Leaves its field, and the correction of that. An error along another mode leaves itself,
// times the gap between the eigenvalues, in the residual's rate; and the inverse turns that into
// minus the error.
static bool measure(Polish *self, Side side, double complex *factor, double *excess, Error *error) {
  const Space *whole = self->whole;
  const ComplexField field = self->field, correction = self->correction;
  Propagator *propagator = &self->propagators[side];
  const LinearMap step = propagator_of_step(propagator);
  RitzFit fit;
  if (!ritz_fit(&step, self->vector, self->image, &fit, error) ||
      !propagator_field(propagator, self->vector, field, error) ||
      !propagator_field(propagator, self->image, correction, error))
    return false;
  *factor = fit.quotient + remove_share(self, side, correction);
  complex_field_scale(whole->field_size, 1 / (*factor * step_of(self)), correction);
  if (!invert(self, side, correction, error)) return false;
  remove_share(self, side, correction);
  const double size = complex_field_norm(whole, correction) / complex_field_norm(whole, field);
  *excess = fmax(fit.misfit / RESIDUAL_MARGIN, size / CORRECTION_MARGIN) / self->tolerance;
  return true;
}

static bool march(const Polish *self, Side side, int steps, Error *error) {
  const Propagator *propagator = &self->propagators[side];
  return propagator_march(propagator, steps, self->vector.real, error) &&
         propagator_march(propagator, steps, self->vector.imaginary, error);
}

static bool correct(const Polish *self, Side side, double complex scale, Error *error) {
  if (!lift(self, side, self->correction, self->image, error) ||
      !march(self, side, LIFTING_STEPS, error))
    return false;
  complex_field_add(self->propagators[side].packing.size, scale, self->image, self->vector);
  return march(self, side, SMOOTHING_STEPS, error);
}

// Lifting a field also scales it, and alike for all slow modes. `scale` undoes that.
static bool begin(const Polish *self, Side side, double complex eigenvalue, double complex *scale,
                  Error *error) {
  complex_field_copy(self->whole->field_size, self->modes[side], self->field);
  if (!lift(self, side, self->field, self->vector, error) ||
      !propagator_field(&self->propagators[side], self->vector, self->field, error))
    return false;
  *scale = cexp(eigenvalue * LIFTING_STEPS * step_of(self)) *
           share_of(self, side, self->modes[side]) / share_of(self, side, self->field);
  return true;
}

bool polish_mode(Polish *self, Side side, double complex eigenvalue, Eigenmode *mode,
                 Error *error) {
  const double dt = step_of(self), steps = (double)run_of(self)->plan.steps;
  double complex scale = 0, factor = 0;
  double excesses[2] = {INFINITY,
                        INFINITY}; // it falls unevenly, so each is held against the last but one
  if (!begin(self, side, eigenvalue, &scale, error)) return false;
  for (int correction = 0;; correction++) {
    double *excess = &excesses[correction % 2];
    const double before = *excess;
    if (!measure(self, side, &factor, excess, error)) return false;
    if (*excess <= 1 || !(*excess < before) || correction == MOST_CORRECTIONS) break;
    if (!correct(self, side, scale, error)) return false;
  }
  const LinearMap map = propagator_of_run(&self->propagators[side]);
  RitzFit fit;
  if (!ritz_fit(&map, self->vector, self->image, &fit, error)) return false;
  mode->eigenvalue = clog(factor) / dt;
  mode->residual = ritz_residual(fit, cexp(mode->eigenvalue * dt * steps));
  complex_field_copy(self->whole->field_size, self->field, mode->field);
  eigenmode_normalize(self->whole, mode);
  return true;
}
