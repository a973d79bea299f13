#include "adjoint/stability/propagator.h"

#include "base/vector.h"

bool propagator_init(Propagator *self, Pool *pool, LinearRun *run, Side side, Error *error) {
  const Flow *flow = &run->base->flow;
  *self = (Propagator){.run = run, .side = side};
  return packing_init(&self->packing, pool, flow->operators,
                      side == SIDE_DIRECT ? &run->tangent->state.parts : &run->adjoint->parts,
                      flow->stepping.dt, error);
}

static bool march_and_pack(const Propagator *self, int64_t steps, double *vector, Error *error) {
  if (!(self->side == SIDE_DIRECT ? linear_run_advance_frozen
                                  : linear_run_reverse_frozen)(self->run, steps, error))
    return false;
  packing_pack(&self->packing, vector);
  return true;
}

bool propagator_march(const Propagator *self, int64_t steps, double *vector, Error *error) {
  packing_unpack(&self->packing, vector);
  return march_and_pack(self, steps, vector, error);
}

bool propagator_start(const Propagator *self, double *values, int64_t steps, double *vector,
                      Error *error) {
  const LinearRun *run = self->run;
  if (self->side == SIDE_DIRECT) {
    tangent_start(run->tangent, values);
  } else {
    space_weigh(base_flow_space(run->base), 1, values, values);
    if (!adjoint_start(run->adjoint, &run->frozen, values, error)) return false;
  }
  return march_and_pack(self, steps, vector, error);
}

static bool apply_step(void *context, const double *vector, double *image, Error *error) {
  const Propagator *self = context;
  packing_unpack(&self->packing, vector);
  return march_and_pack(self, 1, image, error);
}

static bool apply_run(void *context, const double *vector, double *image, Error *error) {
  const Propagator *self = context;
  packing_unpack(&self->packing, vector);
  if (!(self->side == SIDE_DIRECT ? linear_run_advance(self->run, false, error)
                                  : linear_run_reverse(self->run, error)))
    return false;
  packing_pack(&self->packing, image);
  return true;
}

LinearMap propagator_of_run(Propagator *self) {
  return (LinearMap){base_flow_space(self->run->base)->mesh->comm, self->packing.size, apply_run,
                     self};
}

LinearMap propagator_of_step(Propagator *self) {
  LinearMap map = propagator_of_run(self);
  map.apply = apply_step;
  return map;
}

static bool take_part(const Propagator *self, const double *vector, double *field, Error *error) {
  const LinearRun *run = self->run;
  packing_unpack(&self->packing, vector);
  vector_copy(base_flow_space(run->base)->field_size,
              self->side == SIDE_DIRECT ? run->tangent->state.values : run->adjoint->values, field);
  return jacobian_admit_change(&run->base->flow, field, error);
}

bool propagator_field(const Propagator *self, ComplexField vector, ComplexField field,
                      Error *error) {
  return take_part(self, vector.real, field.real, error) &&
         take_part(self, vector.imaginary, field.imaginary, error);
}
