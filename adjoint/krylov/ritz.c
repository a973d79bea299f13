#include "adjoint/krylov/ritz.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/vector.h"

// Arnoldi's method only estimates the residuals. A measured one may be this many times the
// tolerance, or as large as the rounding errors of a long run.
static const double RESIDUAL_SLACK = 100, RESIDUAL_FLOOR = 1e-9;

// So many rivals within this ratio of the last wanted modulus are a crowd.
enum { CROWD = 4 };
static const double CROWD_RATIO = 0.96;

// Shows the first pair that has yet to converge, or else the last.
static void tell(const RitzSearch *self, double goal, bool lasting) {
  const Arnoldi *arnoldi = self->arnoldi;
  if (arnoldi->found == 0) return;
  const int converged = arnoldi_count_converged(arnoldi, goal);
  const int index = converged < arnoldi->found ? converged : converged - 1;
  const RitzValue pair = arnoldi->values[index];
  char imaginary[32] = "";
  if (cimag(pair.value) != 0) snprintf(imaginary, sizeof imaginary, " %+.8gi", cimag(pair.value));
  watch_tell(self->watch, lasting, "%s  iteration %" PRId64 "  %s %d: %.8g%s  residual %.1e",
             self->name, *arnoldi->applications, self->quantity, index + 1, creal(pair.value),
             imaginary, pair.residual);
}

static bool is_spent(const RitzSearch *self) {
  return self->arnoldi->exhausted ||
         *self->arnoldi->applications >=
             (int64_t)self->limits.subspace * (self->limits.iterations + 1);
}

static bool give_up(const RitzSearch *self, Error *error) {
  const Arnoldi *arnoldi = self->arnoldi;
  const KrylovLimits limits = self->limits;
  const int converged = arnoldi_count_converged(arnoldi, limits.tolerance);
  tell(self, limits.tolerance, true);
  if (!self->keep(self->context, arnoldi->found, error) || !watch_rest(self->watch, true, error))
    return false;
  if (converged == arnoldi->found)
    error_set(error, ERROR_RUN,
              "only %d of the %d modes converged, and the rest are lost in rounding; lower count "
              "in [MODES], or make the run shorter",
              converged, limits.count);
  else
    error_set(error, ERROR_RUN,
              "the modes did not converge to %g within iterations = %d, with subspace = %d: the "
              "residual of mode %d is %.1e; raise "
              "iterations in [MODES] and add --resume, or start anew with a larger subspace or a "
              "longer run",
              limits.tolerance, limits.iterations, limits.subspace, converged + 1,
              arnoldi->values[converged].residual);
  return error_mark_inevitable(error);
}

bool ritz_is_challenged(const RitzSearch *self) {
  const Arnoldi *arnoldi = self->arnoldi;
  return !arnoldi->sizes.symmetric && arnoldi_challenge(arnoldi, self->limits.tolerance) >
                                          cabs(arnoldi->values[self->limits.count - 1].value);
}

bool ritz_is_crowded(const RitzSearch *self) {
  const Arnoldi *arnoldi = self->arnoldi;
  return ritz_is_challenged(self) &&
         cabs(arnoldi->rivals[CROWD - 1].value) >
             CROWD_RATIO * cabs(arnoldi->values[self->limits.count - 1].value);
}

bool ritz_converge(const RitzSearch *self, double goal, Error *error) {
  Arnoldi *arnoldi = self->arnoldi;
  const KrylovLimits limits = self->limits;
  while (arnoldi_count_converged(arnoldi, goal) < limits.count ||
         (ritz_is_challenged(self) && !(self->yields_to_crowd && ritz_is_crowded(self)))) {
    const int before = arnoldi_count_converged(arnoldi, limits.tolerance);
    if (is_spent(self) && before == limits.count) break;
    if (is_spent(self)) return give_up(self, error);
    if (!arnoldi_step(arnoldi, &self->map, error)) return false;
    const int converged = arnoldi_count_converged(arnoldi, limits.tolerance);
    const bool milestone = converged > before && converged < limits.count;
    tell(self, goal, false);
    if ((milestone && !self->keep(self->context, converged, error)) ||
        !watch_rest(self->watch, milestone, error))
      return false;
  }
  tell(self, goal, true);
  return true;
}

bool ritz_fit(const LinearMap *map, ComplexField vector, ComplexField image, RitzFit *fit,
              Error *error) {
  const double *x = vector.real, *y = vector.imaginary;
  const bool is_real = linear_map_dot(map, y, y) == 0;
  vector_zero(map->size, image.imaginary);
  if (!linear_map_apply(map, x, image.real, error) ||
      (!is_real && !linear_map_apply(map, y, image.imaginary, error)))
    return false;
  const double length = linear_map_length(map, vector);
  const double along = linear_map_dot(map, x, image.real) + linear_map_dot(map, y, image.imaginary);
  const double across =
      linear_map_dot(map, x, image.imaginary) - linear_map_dot(map, y, image.real);
  fit->quotient = (along + I * across) / (length * length);
  complex_field_add(map->size, -fit->quotient, vector, image);
  fit->misfit = linear_map_length(map, image) / length;
  return true;
}

double ritz_residual(RitzFit fit, double complex value) {
  return hypot(fit.misfit, cabs(fit.quotient - value)) / cabs(value);
}

bool ritz_verify(const RitzSearch *self, int index, double residual, Error *error) {
  if (residual <= fmax(RESIDUAL_SLACK * self->limits.tolerance, RESIDUAL_FLOOR)) return true;
  if (!watch_rest(self->watch, true, error)) return false;
  error_set(error, ERROR_RUN,
            "mode %d did not converge: its residual stays at %.1e, because its factor of %.1e over "
            "the run is lost in rounding; make the run shorter, ask for fewer modes, or take a "
            "tiny spanwise as 0",
            index + 1, residual, cabs(self->arnoldi->values[index].value));
  return error_mark_inevitable(error);
}
