#include "adjoint/stability/resolvent.h"

#include <math.h>
#include <stdio.h>

// Of the search's tolerance.
static const double SOLVE_SHARE = 0.1;

static const Space *whole_of(const Resolvent *self) {
  return base_flow_space(self->base);
}

// field = R field, or its product with R's transpose.
static bool respond(const Resolvent *self, bool transposed, ComplexField field, Error *error) {
  ShiftedSolve solve = {transposed, .tolerance = SOLVE_SHARE * self->plan.limits.tolerance};
  complex_field_weigh(whole_of(self), field);
  return shifted_solve(self->solver, &solve, field, error) &&
         shifted_check(self->solver, solve, error);
}

// The real and the imaginary parts make one real vector, on which R* R is symmetric. A solve may
// rest, so the first one's result is among the parts.
static bool apply(void *context, const double *vector, double *image, Error *error) {
  Resolvent *self = context;
  const size_t size = whole_of(self)->field_size;
  const ComplexField field = self->force.field;
  if (!self->progress.is_halfway) {
    packing_unpack(&self->force.packing, vector);
    if (!respond(self, false, field, error)) return false;
    complex_field_copy(size, field, self->response);
    self->progress.is_halfway = true;
  }
  complex_field_copy(size, self->response, field);
  complex_field_conjugate(size, field);
  if (!respond(self, true, field, error)) return false;
  complex_field_conjugate(size, field);
  packing_pack(&self->force.packing, image);
  self->progress.is_halfway = false;
  return true;
}

static bool keep(void *context, int count, Error *error) {
  Resolvent *self = context;
  const Space *whole = whole_of(self);
  const ComplexField field = self->force.field;
  ResolventMode *mode = &self->modes[self->progress.converged];
  self->progress.found = self->progress.converged;
  if (count == 0) return true;
  arnoldi_vector(&self->arnoldi, 0, self->vector, NULL);
  packing_unpack(&self->force.packing, self->vector);
  complex_field_normalize(whole, field);
  complex_field_copy(whole->field_size, field, mode->forcing);
  if (!respond(self, false, field, error)) return false;
  complex_field_copy(whole->field_size, field, mode->response);
  mode->gain = complex_field_norm(whole, field);
  mode->residual = self->arnoldi.values->residual;
  self->progress.found++;
  return true;
}

static bool begin(Resolvent *self, Error *error) {
  complex_field_zero(whole_of(self)->field_size, self->force.field);
  if (!base_flow_noise(self->base, self->force.field.real, error)) return false;
  packing_pack(&self->force.packing, self->vector);
  arnoldi_start(&self->arnoldi, &self->search.map, self->vector);
  self->progress.has_begun = true;
  return true;
}

static bool find_next(Resolvent *self, double frequency, Error *error) {
  snprintf(self->name, sizeof self->name, "frequency %g", frequency);
  if (!shifted_prepare(self->solver, self->base->values, I * frequency, error) ||
      (!self->progress.has_begun && !begin(self, error)) ||
      !ritz_converge(&self->search, self->plan.limits.tolerance, error) || !keep(self, 1, error))
    return error->kind != ERROR_SUSPENDED && error_prefix(error, "at the %s: ", self->name);
  self->progress.applications += *self->arnoldi.applications;
  self->progress.converged++;
  self->progress.has_begun = false;
  return true;
}

bool resolvent_find(Resolvent *self, Error *error) {
  const ResolventPlan *plan = &self->plan;
  while (self->progress.converged < plan->count)
    if (!find_next(self, plan->frequencies[self->progress.converged], error) ||
        (self->progress.converged < plan->count && !watch_rest(plan->watch, true, error)))
      return false;
  return true;
}

bool resolvent_init(Resolvent *self, const BaseFlow *base, ResolventPlan plan, StateParts *parts,
                    Error *error) {
  const Space *whole = base_flow_space(base);
  const size_t size = whole->field_size;
  Pool *pool = parts->pool;
  *self = (Resolvent){.modes = pool_take(pool, plan.count, sizeof *self->modes),
                      .base = base,
                      .plan = plan,
                      .search = {self->name,
                                 "squared gain",
                                 &self->arnoldi,
                                 {whole->mesh->comm, 2 * size, apply, self},
                                 plan.limits,
                                 plan.watch,
                                 keep,
                                 self,
                                 false},
                      .response = complex_field_declare(parts, "response", size),
                      .vector = pool_doubles(pool, 2 * size)};
  parts_add_plain(parts, "progress", &self->progress, sizeof self->progress);
  if (!packed_field_init(&self->force, pool, base->flow.operators, true, error)) return false;
  arnoldi_init(&self->arnoldi, parts, self->force.packing.slices,
               (ArnoldiSizes){1, plan.limits.subspace, true});
  for (ResolventMode *mode = self->modes; mode && mode < self->modes + plan.count; mode++) {
    parts_add_plain(parts, "gain", &mode->gain, sizeof mode->gain);
    parts_add_plain(parts, "residual", &mode->residual, sizeof mode->residual);
    mode->forcing = complex_field_declare(parts, "forcing", size);
    mode->response = complex_field_declare(parts, "response", size);
  }
  return pool_agree(pool, whole->mesh->comm, error) &&
         shifted_create(&base->plain,
                        (ShiftedPlan){plan.march, true, parts, plan.watch, NULL, NULL},
                        &self->solver, error);
}

void resolvent_free(Resolvent *self) {
  shifted_destroy(&self->solver);
}
