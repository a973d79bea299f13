#include "adjoint/verify/dot_product.h"

#include <math.h>

#include "adjoint/controls/directions.h"
#include "adjoint/gradient/tangent_run.h"
#include "base/parallel.h"
#include "base/vector.h"

static const Space *space_of(const TangentRun *test) {
  return &test->sweep->flow->operators->whole;
}

static double pair(const TangentRun *test, const double *load, const double *field) {
  const Space *space = space_of(test);
  return parallel_sum(space->mesh->comm, vector_dot(space->field_size, load, field));
}

// Half of it is noise, and half follows the derivative, so that the product is near 1 and no kind
// of data hides another. Returns that product.
static double make_change(const TangentRun *test, const double *derivative, int seed,
                          double *change) {
  const Space *space = space_of(test);
  const size_t size = space->field_size;
  space_load_to_field(space, derivative, change);
  const double norm = space_norm(space, change);
  if (norm == 0) return 0;
  direction_rough(space, seed, test->load);
  vector_add(size, norm / space_norm(space, test->load), test->load, change);
  vector_scale(size, 1 / norm / norm, change);
  return pair(test, derivative, change);
}

static double perturb(const TangentRun *test, const Sensitivity *found) {
  Perturbation *perturbation = &test->tangent->perturbation;
  double product = make_change(test, found->initial, 1, test->initial);
  if (found->source) {
    space_weigh(space_of(test), 1, found->source, found->scratch);
    product += make_change(test, found->scratch, 2, test->source);
    perturbation->source = test->source;
  }
  if (found->boundary) {
    make_change(test, found->boundary, 3, test->boundary);
    operators_keep_patches(test->tangent->flow->operators, test->boundary);
    product += pair(test, found->boundary, test->boundary);
    perturbation->boundary = test->boundary;
  }
  for (int i = 0; found->diffusivity && i < test->tangent->flow->operators->field_count; i++) {
    const double derivative = parallel_sum(space_of(test)->mesh->comm, found->diffusivity[i]);
    if (derivative == 0) continue;
    test->diffusivity[i] = 1 / derivative;
    perturbation->diffusivity = test->diffusivity;
    product++;
  }
  const double by_rate =
      found->flow_rate ? parallel_sum(space_of(test)->mesh->comm, *found->flow_rate) : 0;
  if (by_rate != 0) {
    perturbation->flow_rate = 1 / by_rate;
    product++;
  }
  return product;
}

bool dot_product_test(Sweep *sweep, const Objective *objective, const Sensitivity *found,
                      double *gap, Error *error) {
  TangentRun test;
  bool tested = tangent_run_init(&test, sweep, objective, error);
  if (tested) {
    const double backward = perturb(&test, found);
    double forward = 0;
    tested = tangent_run_follow(&test, sweep->flow->stepping.steps, &forward, error);
    *gap = forward == backward ? 0 : fabs(forward - backward) / fmax(fabs(forward), fabs(backward));
  }
  tangent_run_free(&test);
  return tested;
}
