#include "adjoint/verify/dot_product.h"

#include <math.h>

#include "adjoint/controls/directions.h"
#include "adjoint/steppers/tangent.h"
#include "base/parallel.h"
#include "base/vector.h"

typedef struct {
  const Space *space;
  const Objective *objective;
  Tangent *tangent;
  double *initial, *force, *boundary; // the changes
  double *load, *pressure;            // scratch
} Test;

static double pair(const Test *test, const double *load, const double *field) {
  return parallel_sum(test->space->mesh->comm, vector_dot(test->space->field_size, load, field));
}

// Half of it is noise, and half follows the derivative, so that the product is near 1 and no kind
// of data hides another. Returns that product.
static double make_change(const Test *test, const double *derivative, int seed, double *change) {
  const Space *space = test->space;
  const size_t size = space->field_size;
  vector_copy(size, derivative, change);
  space_assemble(space, change);
  for (size_t i = 0; i < size; i++) change[i] *= space->inverse_mass[i % space->mesh->node_count];
  const double norm = space_norm(space, change);
  if (norm == 0) return 0;
  direction_rough(space, seed, test->load);
  vector_add(size, norm / space_norm(space, test->load), test->load, change);
  vector_scale(size, 1 / norm / norm, change);
  return pair(test, derivative, change);
}

static double perturb(const Test *test, const Sensitivity *found) {
  Perturbation *perturbation = &test->tangent->perturbation;
  double product = make_change(test, found->initial, 1, test->initial);
  if (found->force) {
    space_weigh(test->space, 1, found->force, found->scratch);
    product += make_change(test, found->scratch, 2, test->force);
    perturbation->force = test->force;
  }
  if (found->boundary) {
    product += make_change(test, found->boundary, 3, test->boundary);
    boundary_keep_patches(&test->tangent->flow->boundary, test->boundary);
    perturbation->boundary = test->boundary;
  }
  const double by_viscosity =
      found->viscosity ? parallel_sum(test->space->mesh->comm, *found->viscosity) : 0;
  if (by_viscosity == 0) return product;
  perturbation->viscosity = 1 / by_viscosity;
  return product + 1;
}

static bool follow(const Test *test, int64_t steps, double *product, Error *error) {
  const Space *space = test->space;
  const FlowState *change = &test->tangent->state;
  flow_start(test->tangent->flow, test->objective->design->initial);
  tangent_start(test->tangent, test->initial);
  for (int64_t step = 0;; step++) {
    vector_zero(space->field_size, test->load);
    vector_zero(space->pressure_size, test->pressure);
    if (step == 0) objective_add_direct(test->objective, test->load);
    if (!objective_add_derivatives(test->objective,
                                   objective_weight(test->objective, step == steps), test->load,
                                   test->pressure, error))
      return false;
    *product += pair(test, test->load, change->velocity) +
                parallel_sum(space->mesh->comm,
                             vector_dot(space->pressure_size, test->pressure, change->pressure));
    if (step == steps) return true;
    if (!tangent_step(test->tangent, error)) return false;
  }
}

bool dot_product_test(const Objective *objective, const Sensitivity *found, int64_t steps,
                      double *gap, Error *error) {
  Test test = {.space = objective->design->flow->space, .objective = objective};
  if (!tangent_create(objective->design->flow, &test.tangent, error)) return false;
  Pool *pool = &test.tangent->pool;
  double **fields[] = {&test.initial, &test.force, &test.boundary, &test.load};
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    *fields[i] = pool_doubles(pool, test.space->field_size);
  test.pressure = pool_doubles(pool, test.space->pressure_size);
  bool tested = pool_agree(pool, test.space->mesh->comm, error);
  if (tested) {
    const double backward = perturb(&test, found);
    double forward = 0;
    tested = follow(&test, steps, &forward, error);
    *gap = forward == backward ? 0 : fabs(forward - backward) / fmax(fabs(forward), fabs(backward));
  }
  tangent_destroy(&test.tangent);
  return tested;
}
