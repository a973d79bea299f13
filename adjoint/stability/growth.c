// With P the tangent run, start-up included, and Q the projection onto the fields that it admits,
// the growths are the eigenvalues of Q B^-1 P' B P Q, which is symmetric in the mass inner product.
#include "adjoint/stability/growth.h"

#include "base/vector.h"

// Leaves the disturbance in its field, and what becomes of it in the tangent.
static bool go_out(const Growth *self, const double *vector, bool and_back, Error *error) {
  double *field = self->disturbance.field.real;
  packing_unpack(&self->disturbance.packing, vector);
  if (!jacobian_admit_change(&self->run->base->flow, field, error)) return false;
  tangent_start(self->run->tangent, field);
  return linear_run_advance(self->run, and_back, error);
}

static bool go_out_and_back(void *context, const double *vector, double *image, Error *error) {
  const Growth *self = context;
  const Flow *flow = &self->run->base->flow;
  Adjoint *adjoint = self->run->adjoint;
  double *field = self->disturbance.field.real;
  if (!go_out(self, vector, true, error)) return false;
  space_weigh(&flow->operators->whole, 1, self->run->tangent->state.values, field);
  if (!adjoint_start(adjoint, &self->run->frozen, field, error) ||
      !linear_run_reverse(self->run, error))
    return false;
  adjoint->methods->finish(adjoint, field);
  operators_load_to_field(flow->operators, field, field);
  if (!jacobian_admit_change(flow, field, error)) return false;
  packing_pack(&self->disturbance.packing, image);
  return true;
}

static bool keep(void *context, int count, Error *error) {
  Growth *self = context;
  const size_t size = self->search.map.size;
  for (int i = 0; i < count; i++) {
    GrowthMode *mode = &self->modes[i];
    arnoldi_vector(&self->arnoldi, i, self->vector.real, NULL);
    if (!go_out(self, self->vector.real, false, error)) return false;
    mode->growth = creal(self->arnoldi.values[i].value);
    mode->residual = self->arnoldi.values[i].residual;
    vector_copy(size, self->disturbance.field.real, mode->initial);
    vector_copy(size, self->run->tangent->state.values, mode->final);
  }
  self->found = count;
  return true;
}

bool growth_init(Growth *self, LinearRun *run, KrylovLimits limits, StateParts *parts,
                 Error *error) {
  const Space *whole = base_flow_space(run->base);
  const size_t size = whole->field_size;
  Pool *pool = parts->pool;
  *self = (Growth){.modes = pool_take(pool, limits.count, sizeof *self->modes),
                   .run = run,
                   .search = {"growth",
                              "growth",
                              &self->arnoldi,
                              {whole->mesh->comm, size, go_out_and_back, self},
                              limits,
                              run->plan.watch,
                              keep,
                              self,
                              false},
                   .vector = complex_field_create(pool, size),
                   .image = complex_field_create(pool, size)};
  if (!packed_field_init(&self->disturbance, pool, run->base->flow.operators, false, error))
    return false;
  arnoldi_init(&self->arnoldi, parts, self->disturbance.packing.slices,
               (ArnoldiSizes){limits.count, limits.subspace, true});
  parts_add_plain(parts, "found", &self->found, sizeof self->found);
  for (GrowthMode *mode = self->modes; mode && mode < self->modes + limits.count; mode++) {
    parts_add_plain(parts, "growth", &mode->growth, sizeof mode->growth);
    parts_add_plain(parts, "residual", &mode->residual, sizeof mode->residual);
    mode->initial = parts_add_array(parts, "initial", PART_FIELD, size);
    mode->final = parts_add_array(parts, "final", PART_FIELD, size);
  }
  return pool_agree(pool, whole->mesh->comm, error);
}

static bool begin(Growth *self, Error *error) {
  if (!base_flow_noise(self->run->base, self->disturbance.field.real, error)) return false;
  packing_pack(&self->disturbance.packing, self->vector.real);
  arnoldi_start(&self->arnoldi, &self->search.map, self->vector.real);
  return true;
}

static bool verify(Growth *self, int index, Error *error) {
  GrowthMode *mode = &self->modes[index];
  RitzFit fit;
  arnoldi_vector(&self->arnoldi, index, self->vector.real, NULL);
  if (!ritz_fit(&self->search.map, self->vector, self->image, &fit, error)) return false;
  mode->residual = ritz_residual(fit, mode->growth);
  return ritz_verify(&self->search, index, mode->residual, error);
}

bool growth_find(Growth *self, Error *error) {
  const KrylovLimits limits = self->search.limits;
  if ((*self->arnoldi.applications == 0 && !begin(self, error)) ||
      !ritz_converge(&self->search, limits.tolerance, error) || !keep(self, limits.count, error))
    return false;
  for (int i = 0; i < limits.count; i++)
    if (!verify(self, i, error)) return false;
  return true;
}
