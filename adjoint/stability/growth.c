// With P the tangent run, start-up included, and Q the projection onto the fields that it admits,
// the growths are the eigenvalues of Q B^-1 P' B P Q, which is symmetric in the mass inner product.
#include "adjoint/stability/growth.h"

#include "adjoint/stability/packing.h"
#include "base/vector.h"

typedef struct {
  const Frozen *frozen;
  int64_t steps;
  double *field;    // all fields
  StateParts parts; // of that alone
  Packing packing;
} RoundTrip;

// Leaves the disturbance in self->field, and what becomes of it in the tangent.
static bool go_out(const RoundTrip *self, const double *vector, Error *error) {
  packing_unpack(&self->packing, vector);
  if (!frozen_project(self->frozen, self->field, error)) return false;
  tangent_start(self->frozen->tangent, self->field);
  return frozen_advance(self->frozen, self->steps, error);
}

static bool go_out_and_back(void *context, const double *vector, double *image, Error *error) {
  const RoundTrip *self = context;
  const Flow *flow = &self->frozen->flow;
  Adjoint *adjoint = self->frozen->adjoint;
  if (!go_out(self, vector, error)) return false;
  space_weigh(&flow->operators->whole, 1, self->frozen->tangent->state.values, self->field);
  if (!adjoint_start(adjoint, &self->frozen->base, self->field, error) ||
      !frozen_reverse(self->frozen, self->steps, 0, error))
    return false;
  adjoint->methods->finish(adjoint, self->field);
  operators_load_to_field(flow->operators, self->field, self->field);
  if (!frozen_project(self->frozen, self->field, error)) return false;
  packing_pack(&self->packing, image);
  return true;
}

static bool describe(const RoundTrip *self, const Eigenpair *pair, Pool *pool, GrowthMode *mode,
                     Error *error) {
  const Space *space = &self->frozen->flow.operators->whole;
  const size_t size = space->field_size;
  *mode = (GrowthMode){creal(pair->value), pair->residual, pool_doubles(pool, size),
                       pool_doubles(pool, size)};
  if (!pool_agree(pool, space->mesh->comm, error) || !go_out(self, pair->real, error)) return false;
  vector_copy(size, self->field, mode->initial);
  vector_copy(size, self->frozen->tangent->state.values, mode->final);
  return true;
}

static bool solve(RoundTrip *self, const KrylovOptions *options, Pool *scratch, Eigenpair **pairs,
                  Error *error) {
  const Flow *flow = &self->frozen->flow;
  const size_t size = flow->operators->whole.field_size;
  double *start = pool_doubles(scratch, size);
  self->parts = (StateParts){scratch, flow->operators->layout, NULL};
  self->field = parts_add_fields(&self->parts, (PartType){NULL, PART_FIELD, PART_CARRIED, 0});
  if (!packing_init(&self->packing, scratch, flow->operators, &self->parts, flow->stepping.dt,
                    error) ||
      !frozen_noise(self->frozen, self->field, error))
    return false;
  packing_pack(&self->packing, start);
  const KrylovOperator map = {flow->space->mesh->comm, size, true, go_out_and_back, self};
  return krylov_solve(&map, options, start, scratch, pairs, error);
}

bool growth_find(const Frozen *frozen, int64_t steps, const KrylovOptions *options, Pool *pool,
                 GrowthMode *modes, Error *error) {
  Pool scratch = {0};
  RoundTrip self = {.frozen = frozen, .steps = steps};
  Eigenpair *pairs = NULL;
  bool found = solve(&self, options, &scratch, &pairs, error);
  for (int i = 0; found && i < options->count; i++)
    found = describe(&self, &pairs[i], pool, &modes[i], error);
  pool_free(&scratch);
  return found;
}
