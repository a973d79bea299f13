// A run from a velocity alone starts at first order and without a pressure, which would shift the
// eigenvalues by an amount that depends on its length. So the vectors here hold all that one step
// hands to the next. A run is then a power of one step, and has that step's modes.
#include "adjoint/stability/spectrum.h"

#include <math.h>
#include <string.h>

#include "adjoint/stability/packing.h"
#include "base/vector.h"

// A vector is a blend of modes if one step turns it away from itself by more than its residual
// explains, and at a rate that would add up to a visible part of it over a run.
static const double BLEND_SLACK = 100, BLEND_SHARE = 1e-3;

typedef struct {
  const Frozen *frozen;
  SpectrumSide side;
  int64_t steps;
  Packing packing; // its first array is the field that stands for the mode
} Propagator;

// NULL if the adjoint has no such part.
static double *adjoint_part(const Propagator *self, const char *name) {
  const StateParts *parts = &self->frozen->adjoint->parts;
  for (const StatePart *part = parts->items; part < parts->items + parts->count; part++)
    if (strcmp(part->name, name) == 0) return part->data;
  return NULL;
}

// Each array is scaled to the size of the velocity that it brings about in a step.
static void lay_out(Propagator *self) {
  const Space *space = self->frozen->flow->space;
  const double dt = self->frozen->flow->problem.stepping.dt;
  const double cell =
      space->volume / ((double)space->mesh->total_elements * space->element_pressures);
  const double of_pressure = sqrt(cell) * dt / pow(cell, 1.0 / space->mesh->dimension);
  const FlowState *state = &self->frozen->tangent->state;
  const PackedArray arrays[][MAX_PACKED_ARRAYS] = {
      [SPECTRUM_DIRECT] = {{PACKED_FIELD, state->velocity, 1},
                           {PACKED_LOAD, state->sums[0], dt},
                           {PACKED_LOAD, state->sums[1], dt},
                           {PACKED_PRESSURE, state->pressure, of_pressure},
                           {PACKED_PRESSURE, state->older_pressure, of_pressure}},
      // It is the right side's bar that follows the adjoint equations at the stepper's order.
      [SPECTRUM_ADJOINT] = {
          {PACKED_FIELD, adjoint_part(self, "right_side_1"), 1 / dt},
          {PACKED_FIELD, adjoint_part(self, "right_side_2"), 1 / dt},
          {PACKED_LOAD, adjoint_part(self, "velocity"), 1},
          {PACKED_PRESSURE, adjoint_part(self, "pressure"), 1 / of_pressure},
          {PACKED_PRESSURE, adjoint_part(self, "older_pressure"), 1 / of_pressure}}};
  for (int i = 0; i < MAX_PACKED_ARRAYS; i++) packing_add(&self->packing, arrays[self->side][i]);
}

// An iterative solver's guesses belong to the last vector.
static void forget_guesses(const Propagator *self) {
  double *const guesses[] = {self->frozen->tangent->state.potential,
                             adjoint_part(self, "next_potential"),
                             adjoint_part(self, "last_potential")};
  for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++)
    if (guesses[i]) vector_zero(self->frozen->flow->space->pressure_size, guesses[i]);
}

static bool march(const Propagator *self, int64_t steps, Error *error) {
  return self->side == SPECTRUM_DIRECT ? frozen_advance(self->frozen, steps, error)
                                       : frozen_reverse(self->frozen, steps, LEVELS, error);
}

static bool propagate(void *context, const double *vector, double *image, Error *error) {
  const Propagator *self = context;
  packing_unpack(&self->packing, vector);
  forget_guesses(self);
  if (!march(self, self->steps, error)) return false;
  packing_pack(&self->packing, image);
  return true;
}

static KrylovOperator operator_of(Propagator *self) {
  return (KrylovOperator){self->frozen->flow->space->mesh->comm, self->packing.size, false,
                          propagate, self};
}

// Takes noise through the start-up, after which every step has the same weights.
static bool start_up(const Propagator *self, double *vector, Error *error) {
  const Frozen *frozen = self->frozen;
  if (!frozen_noise(frozen, vector, error)) return false;
  tangent_start(frozen->tangent, vector);
  space_weigh(frozen->flow->space, 1, vector, vector);
  if (!adjoint_start(frozen->adjoint, vector, error) || !march(self, LEVELS, error)) return false;
  packing_pack(&self->packing, vector);
  return true;
}

// A run's factor gives the frequency only up to whole turns. A single step tells how many.
static bool find_eigenvalue(const Propagator *self, const Eigenpair *pair,
                            double complex *eigenvalue, Error *error) {
  Propagator single = *self;
  single.steps = 1;
  const KrylovOperator step = operator_of(&single);
  KrylovFit fit;
  if (!krylov_fit(&step, pair, &fit, error)) return false;
  const double steps = (double)self->steps,
               horizon = steps * self->frozen->flow->problem.stepping.dt;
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
  vector_copy(self->frozen->flow->space->field_size, self->packing.arrays[0].data, field);
  return flow_project(self->frozen->flow, field, error);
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
  const Space *space = self->frozen->flow->space;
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
  if (!packing_init(&self->packing, scratch, &self->frozen->flow->boundary, error)) return false;
  lay_out(self);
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
