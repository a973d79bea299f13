#include "adjoint/stability/survey.h"

#include <inttypes.h>
#include <math.h>

#include "base/vector.h"

// On fewer points than this the flow's own steps are quick enough.
static const double LEAST_POINTS = 8000;
// An implicit step is so many of the flow's, unless that exceeds the CFL number.
static const double STEP_RATIO = 100, STEP_CFL = 50;
enum { IMPLICIT_STEPS = 2, EXPLICIT_STEPS = 4 };

static const double TOLERANCE = 1e-6;
// The Ritz values that are kept beyond the wanted ones, and the basis beyond its least.
enum { OTHER_VALUES = 8, SPARE_VECTORS = 40, MOST_BASES = 5 };
// An exact eigenvalue's factor may be this far from its Ritz value, relative, and this share of the
// way to the next.
static const double MOST_ERROR = 0.02, MOST_SHARE = 0.25;

bool survey_is_worthwhile(double points) {
  return points >= LEAST_POINTS;
}

static int subspace_for(int count) {
  return arnoldi_least_subspace(count + OTHER_VALUES) + SPARE_VECTORS;
}

int survey_field_count(int count) {
  return 3 + ARNOLDI_OTHER_VECTORS + subspace_for(count);
}

static const Flow *flow_of(const Survey *self) {
  return &self->run->base->flow;
}

static const Space *whole_of(const Survey *self) {
  return base_flow_space(self->run->base);
}

bool survey_init(Survey *self, LinearRun *run, int count, StateParts *parts, Error *error) {
  const Flow *flow = &run->base->flow;
  const size_t size = flow->operators->whole.field_size;
  *self = (Survey){
      run, count,
      fmin(STEP_RATIO * flow->stepping.dt, STEP_CFL / flow_cfl_rate(flow, run->base->values)),
      .work = complex_field_create(parts->pool, size)};
  if (!packed_field_init(&self->values, parts->pool, flow->operators, false, error)) return false;
  arnoldi_init(&self->arnoldi, parts, self->values.packing.slices,
               (ArnoldiSizes){count + OTHER_VALUES, subspace_for(count), false});
  return pool_agree(parts->pool, flow->space->mesh->comm, error);
}

// The approximant is 1 + 12 z / ((z - p) (z - conj p)), with this p.
static double complex pole(void) {
  return 3 + I * sqrt(3);
}

static double complex approximant(double complex z) {
  return 1 + 12 * z / ((z - pole()) * (z - conj(pole())));
}

// The time over which the map makes a nearly neutral mode of this frequency grow.
static double duration_at(const Survey *self, double frequency) {
  const double square = pow(frequency * self->step, 2) / 12;
  return EXPLICIT_STEPS * flow_of(self)->stepping.dt +
         IMPLICIT_STEPS * self->step * (1 + square) / (1 + square + square * square);
}

// By partial fractions, one complex solve serves both poles.
static bool step_implicitly(const Survey *self, double *values, Error *error) {
  const Space *whole = whole_of(self);
  space_weigh(whole, 1, values, self->work.real);
  if (!factored_operator_solve(self->factored, false, (ComplexField){self->work.real, NULL},
                               self->work, error))
    return false;
  complex_field_add(whole->field_size, 12 * I * pole() / cimag(pole()) / self->step, self->work,
                    (ComplexField){values, NULL});
  return true;
}

static bool apply(void *context, const double *vector, double *image, Error *error) {
  const Survey *self = context;
  double *values = self->values.field.real;
  packing_unpack(&self->values.packing, vector);
  for (int step = 0; step < IMPLICIT_STEPS; step++)
    if (!step_implicitly(self, values, error)) return false;
  tangent_start(self->run->tangent, values);
  if (!linear_run_advance_frozen(self->run, EXPLICIT_STEPS, error)) return false;
  vector_copy(whole_of(self)->field_size, self->run->tangent->state.values, values);
  packing_pack(&self->values.packing, image);
  return true;
}

static void tell(const Survey *self, bool lasting) {
  const Arnoldi *arnoldi = &self->arnoldi;
  const int index = (arnoldi->found < self->count ? arnoldi->found : self->count) - 1;
  if (index >= 0)
    watch_tell(self->run->plan.watch, lasting,
               "survey  iteration %" PRId64 "  growth rate %d: about %.4g  residual %.1e",
               *arnoldi->applications, index + 1,
               log(cabs(arnoldi->values[index].value)) / duration_at(self, 0),
               arnoldi->values[index].residual);
}

// A whole basis gives the other modes time to show, however soon the wanted ones converge.
bool survey_search(Survey *self, FactoredOperator *factored, bool *converged, Error *error) {
  Arnoldi *arnoldi = &self->arnoldi;
  const int64_t subspace = arnoldi->sizes.subspace;
  const LinearMap map = {whole_of(self)->mesh->comm, self->values.packing.size, apply, self};
  self->factored = NULL;
  if (*arnoldi->applications == 0) {
    if (!base_flow_noise(self->run->base, self->values.field.real, error)) return false;
    packing_pack(&self->values.packing, self->work.real);
    arnoldi_start(arnoldi, &map, self->work.real);
  }
  while (!(*converged = *arnoldi->applications >= subspace &&
                        arnoldi_count_converged(arnoldi, TOLERANCE) >= self->count) &&
         *arnoldi->applications < MOST_BASES * subspace && !arnoldi->exhausted) {
    if (!self->factored && !factored_operator_factor(self->factored = factored, &self->run->frozen,
                                                     pole() / self->step, error))
      return false;
    if (!arnoldi_step(arnoldi, &map, error)) return false;
    tell(self, false);
    if (!watch_rest(self->run->plan.watch, false, error)) return false;
  }
  tell(self, true);
  return true;
}

static bool take_part(const Survey *self, double *part, Error *error) {
  packing_unpack(&self->values.packing, part);
  vector_copy(whole_of(self)->field_size, self->values.field.real, part);
  return jacobian_admit_change(flow_of(self), part, error);
}

// Gives the field of a Ritz pair, and its Rayleigh quotient with J, since the map's own phase does
// not tell a frequency.
static bool find_quotient(const Survey *self, int index, ComplexField field,
                          double complex *quotient, Error *error) {
  const Space *whole = whole_of(self);
  const double *const parts[2] = {field.real, field.imaginary};
  double *load = self->values.field.real;
  arnoldi_vector(&self->arnoldi, index, field.real, field.imaginary);
  if (!take_part(self, field.real, error) || !take_part(self, field.imaginary, error)) return false;
  *quotient = 0;
  for (int i = 0; i < 2; i++) {
    jacobian_apply(&self->run->base->plain, &self->run->frozen, false, parts[i], load);
    const double complex product =
        mesh_sum(whole->mesh, vector_dot(whole->field_size, field.real, load)) -
        I * mesh_sum(whole->mesh, vector_dot(whole->field_size, field.imaginary, load));
    *quotient += (i ? I : 1) * product / pow(complex_field_norm(whole, field), 2);
  }
  return true;
}

bool survey_describe(Survey *self, int index, Eigenmode *mode, Error *error) {
  if (!find_quotient(self, index, mode->field, &mode->eigenvalue, error)) return false;
  eigenmode_normalize(whole_of(self), mode);
  return true;
}

bool survey_has_found(const Survey *self, int index, double complex eigenvalue) {
  const RitzValue *values = self->arnoldi.values;
  const double complex factor = cpow(approximant(eigenvalue * self->step), IMPLICIT_STEPS) *
                                cexp(eigenvalue * EXPLICIT_STEPS * flow_of(self)->stepping.dt);
  const double gap = cabs(creal(factor) + I * fabs(cimag(factor)) - values[index].value);
  bool found = gap <= MOST_ERROR * cabs(factor);
  for (int i = 0; i < self->arnoldi.found; i++)
    found &= i == index || gap <= MOST_SHARE * cabs(values[i].value - values[index].value);
  return found;
}

// A mode that seems to decay does so at least as fast, and so do all after it.
bool survey_bound_others(Survey *self, double *bound, Error *error) {
  *bound = -INFINITY;
  for (int i = self->count; i < self->arnoldi.found; i++) {
    const double growth = log(cabs(self->arnoldi.values[i].value));
    double complex quotient = 0;
    if (growth > 0 && !find_quotient(self, i, self->work, &quotient, error)) return false;
    *bound = fmax(*bound, growth / duration_at(self, cimag(quotient)));
    if (growth <= 0) return true;
  }
  *bound = INFINITY;
  return true;
}
