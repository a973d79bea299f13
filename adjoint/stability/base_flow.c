#include "adjoint/stability/base_flow.h"

#include <math.h>

#include "adjoint/controls/directions.h"
#include "base/vector.h"
#include "sem/stepping/spanwise.h"

enum { NOISE_SEED = 1 };

// The flow's data have the materials as controls have left them, and its problem has the case's.
static bool pose_with_present_materials(Pool *pool, const Flow *flow, double wavenumber,
                                        Problem *posed, Error *error) {
  Problem plane = flow->operators->problem;
  FieldProblem *scalars = pool_take(pool, plane.scalar_count, sizeof *scalars);
  if (!pool_check(pool, error)) return false;
  plane.velocity.material = flow->data->fields[FIELD_VELOCITY].material;
  for (int i = 0; i < plane.scalar_count; i++) {
    scalars[i] = plane.scalars[i];
    scalars[i].material = flow->data->fields[1 + i].material;
  }
  plane.scalars = scalars;
  return spanwise_pose(pool, &plane, wavenumber, posed, error);
}

static bool pose_spanwise(BaseFlow *self, double wavenumber, Error *error) {
  const Flow *own = self->own;
  Problem posed;
  if (!error_agree(own->space->mesh->comm,
                   pose_with_present_materials(&self->pool, own, wavenumber, &posed, error),
                   error) ||
      !operators_create(own->space, &posed, &PLANAR_SOLVER, &self->spanwise, error) ||
      !flow_init(&self->flow, &self->pool, self->spanwise, &own->stepping, error))
    return false;
  self->flow.tolerance_limit = own->tolerance_limit;
  return true;
}

bool base_flow_init(BaseFlow *self, const Flow *flow, const double *values, double wavenumber,
                    Error *error) {
  *self = (BaseFlow){.own = flow, .flow = *flow};
  if (wavenumber != 0 && !pose_spanwise(self, wavenumber, error)) return false;
  self->plain = flow_without_subcycling(&self->flow);
  self->values = pool_doubles(&self->pool, base_flow_space(self)->field_size);
  if (!pool_agree(&self->pool, flow->space->mesh->comm, error)) return false;
  vector_copy(flow->operators->whole.field_size, values, self->values);
  return true;
}

void base_flow_free(BaseFlow *self) {
  operators_destroy(&self->spanwise);
  pool_free(&self->pool);
}

bool base_flow_noise(const BaseFlow *self, double *values, Error *error) {
  direction_rough(base_flow_space(self), NOISE_SEED, values);
  return jacobian_admit_change(&self->flow, values, error);
}

bool base_flow_residual(const BaseFlow *self, double *residual, Error *error) {
  const Flow tight = flow_tightened(self->own), flow = flow_without_subcycling(&tight);
  const Space *whole = &flow.operators->whole;
  const size_t size = whole->field_size;
  Pool pool = {0};
  double *values = pool_doubles(&pool, size), *load = pool_doubles(&pool, size),
         *rate = pool_doubles(&pool, size);
  Multipliers multipliers = {pool_doubles(&pool, whole->pressure_size), 0};
  const double time = flow.stepping.start_time;
  bool measured = pool_agree(&pool, whole->mesh->comm, error);
  if (measured) vector_copy(size, self->values, values);
  measured = measured && flow_data_update(flow.data, values, time, time, error) &&
             jacobian_admit(&flow, values, error) &&
             jacobian_rate(&flow, values, &multipliers, load, rate, error);
  if (measured) {
    vector_add(size, -1, self->values, values);
    *residual = hypot(space_rms(whole, rate), space_rms(whole, values) / flow.stepping.dt);
  }
  pool_free(&pool);
  return measured;
}
