// A run from a velocity alone starts at first order and without a pressure, which would shift the
// eigenvalues by an amount that depends on its length. So the vectors here hold all that one step
// hands to the next. A run is then a power of one step, and has that step's modes.
#include "adjoint/stability/spectrum.h"

#include <math.h>

#include "adjoint/stability/packing.h"
#include "base/vector.h"

// A vector is a blend of modes if one step turns it away from itself by more than its residual
// explains, and at a rate that would add up to a visible part of it over a run.
static const double BLEND_SLACK = 100, BLEND_SHARE = 1e-3;

typedef struct {
  const Frozen *frozen;
  SpectrumSide side;
  int64_t steps;
  const double *values; // among the parts: the fields that stand for the mode
  Packing packing;
} Propagator;

static bool march(const Propagator *self, int64_t steps, Error *error) {
  return self->side == SPECTRUM_DIRECT ? frozen_advance(self->frozen, steps, error)
                                       : frozen_reverse(self->frozen, steps, LEVELS, error);
}

static bool propagate(void *context, const double *vector, double *image, Error *error) {
  const Propagator *self = context;
  packing_unpack(&self->packing, vector);
  if (!march(self, self->steps, error)) return false;
  packing_pack(&self->packing, image);
  return true;
}

static KrylovOperator operator_of(Propagator *self) {
  return (KrylovOperator){self->frozen->flow.space->mesh->comm, self->packing.size, false,
                          propagate, self};
}

// Takes noise through the start-up, after which every step has the same weights.
static bool start_up(const Propagator *self, double *vector, Error *error) {
  const Frozen *frozen = self->frozen;
  if (!frozen_noise(frozen, vector, error)) return false;
  tangent_start(frozen->tangent, vector);
  space_weigh(&frozen->flow.operators->whole, 1, vector, vector);
  if (!adjoint_start(frozen->adjoint, &frozen->base, vector, error) || !march(self, LEVELS, error))
    return false;
  packing_pack(&self->packing, vector);
  return true;
}

// A run multiplies a mode by exp(eigenvalue T), which fixes the frequency only up to a multiple of
// 2 pi / T. The phase that the mode gains in a single step picks that multiple.
static bool find_eigenvalue(const Propagator *self, const Eigenpair *pair,
                            double complex *eigenvalue, Error *error) {
  Propagator single = *self;
  single.steps = 1;
  const KrylovOperator step = operator_of(&single);
  KrylovFit fit;
  if (!krylov_fit(&step, pair, &fit, error)) return false;
  const double steps = (double)self->steps, horizon = steps * self->frozen->flow.stepping.dt;
  const double turns = round((steps * carg(fit.quotient) - carg(pair->value)) / (2 * M_PI));
  *eigenvalue = (clog(pair->value) + 2 * M_PI * turns * I) / horizon;
  if (fit.misfit <= BLEND_SLACK * pair->residual + BLEND_SHARE / steps) return true;
  error_set(error, ERROR_RUN,
            "modes of different frequencies look alike after a run of length %g, and cannot be "
            "told apart; change that length a little",
            horizon);
  return error_mark_inevitable(error);
}

static bool take_field(const Propagator *self, const double *vector, double *field, Error *error) {
  if (!vector) return true;
  packing_unpack(&self->packing, vector);
  vector_copy(self->frozen->flow.operators->whole.field_size, self->values, field);
  return frozen_project(self->frozen, field, error);
}

static void normalize(const Space *space, Eigenmode *mode) {
  double *x = mode->real, *y = mode->imaginary;
  if (cimag(mode->eigenvalue) < 0) {
    mode->eigenvalue = conj(mode->eigenvalue);
    vector_scale(space->field_size, -1, y);
  }
  const double xx = space_dot(space, x, x), yy = space_dot(space, y, y);
  const double phase = atan2(2 * space_dot(space, x, y), xx - yy) / 2;
  const double complex factor = cexp(-I * phase) / sqrt(xx + yy);
  for (size_t i = 0; i < space->field_size; i++) {
    const double complex value = factor * (x[i] + I * y[i]);
    x[i] = creal(value);
    y[i] = cimag(value);
  }
}

static bool describe(const Propagator *self, const Eigenpair *pair, Pool *pool, Eigenmode *mode,
                     Error *error) {
  const Space *space = &self->frozen->flow.operators->whole;
  *mode = (Eigenmode){.residual = pair->residual,
                      .real = pool_doubles(pool, space->field_size),
                      .imaginary = pool_doubles(pool, space->field_size)};
  if (!pool_agree(pool, space->mesh->comm, error) ||
      !find_eigenvalue(self, pair, &mode->eigenvalue, error) ||
      !take_field(self, pair->real, mode->real, error) ||
      !take_field(self, pair->imaginary, mode->imaginary, error))
    return false;
  normalize(space, mode);
  return true;
}

static bool solve(Propagator *self, const KrylovOptions *options, Pool *scratch, Eigenpair **pairs,
                  Error *error) {
  const Frozen *frozen = self->frozen;
  const bool direct = self->side == SPECTRUM_DIRECT;
  self->values = direct ? frozen->tangent->state.values : frozen->adjoint->values;
  if (!packing_init(&self->packing, scratch, frozen->flow.operators,
                    direct ? &frozen->tangent->state.parts : &frozen->adjoint->parts,
                    frozen->flow.stepping.dt, error))
    return false;
  const KrylovOperator map = operator_of(self);
  double *start = pool_doubles(scratch, map.size);
  return pool_agree(scratch, map.comm, error) && start_up(self, start, error) &&
         krylov_solve(&map, options, start, scratch, pairs, error);
}

bool spectrum_find(const Frozen *frozen, SpectrumSide side, int64_t steps,
                   const KrylovOptions *options, Pool *pool, Eigenmode *modes, Error *error) {
  Pool scratch = {0};
  Propagator self = {.frozen = frozen, .side = side, .steps = steps};
  Eigenpair *pairs = NULL;
  bool found = solve(&self, options, &scratch, &pairs, error);
  for (int i = 0; found && i < options->count; i++)
    found = describe(&self, &pairs[i], pool, &modes[i], error);
  pool_free(&scratch);
  return found;
}
