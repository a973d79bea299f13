#include "adjoint/sensitivity.h"

#include <math.h>

#include "adjoint/nudge.h"
#include "base/vector.h"

static unsigned reached_by_numbers(const Goal *goal) {
  unsigned reaches = 0;
  for (int i = 0; i < goal->control_count; i++)
    if (!control_is_field(&goal->controls[i])) reaches |= goal->controls[i].reaches;
  return reaches;
}

static unsigned unsteady_data(const Flow *flow) {
  return (flow->problem.force.unsteady ? REACHES_FORCE : 0) |
         (flow->boundary.unsteady ? REACHES_BOUNDARY : 0);
}

Sensitivity sensitivity_plan(const Design *design, Pool *pool, StateParts *parts) {
  const size_t size = design->flow->space->velocity_size;
  const int controls = design->goal.control_count;
  Sensitivity self = {design, .initial = pool_doubles(pool, size),
                      .steps = pool_doubles(pool, controls), .scratch = pool_doubles(pool, size),
                      .sample = pool_doubles(pool, size)};
  if (design->reaches & REACHES_FORCE)
    self.force = parts_add_doubles(parts, pool, "by_force", size);
  if (design->reaches & REACHES_BOUNDARY)
    self.boundary = parts_add_doubles(parts, pool, "by_boundary", size);
  if (design->reaches & REACHES_VISCOSITY)
    self.viscosity = parts_add_doubles(parts, pool, "by_viscosity", 1);
  if (reached_by_numbers(&design->goal) & unsteady_data(design->flow))
    self.unsteady = parts_add_doubles(parts, pool, "by_numbers", controls);
  return self;
}

void sensitivity_start(const Sensitivity *self) {
  const Goal *goal = &self->design->goal;
  for (int i = 0; i < goal->control_count; i++)
    if (!control_is_field(&goal->controls[i]))
      self->steps[i] = nudge_step(self->design, i, self->sample);
}

// One kind of data at one time, and the derivative by it.
typedef struct {
  const Sensitivity *self;
  unsigned kind;
  const double *derivative;
  double time, size; // the second is that of the product's terms
} Pairing;

// The product of the two, whose slope by a number is the objective's through that data.
static bool pair(void *context, const Coefficients *coefficients, double *value, Error *error) {
  Pairing *pairing = context;
  const Design *design = pairing->self->design;
  const Flow *flow = design->flow;
  const Space *space = flow->space;
  double *data = pairing->self->sample;
  if (pairing->kind == REACHES_VISCOSITY) {
    *value = mesh_sum(space->mesh, *pairing->derivative) * coefficients->viscosity;
    pairing->size = fabs(*value);
    return true;
  }
  if (pairing->kind == REACHES_BOUNDARY) vector_zero(space->velocity_size, data);
  const VectorFunction *function =
      pairing->kind == REACHES_FORCE ? &flow->problem.force : &design->goal.initial;
  if (!(pairing->kind == REACHES_BOUNDARY
            ? boundary_sample(&flow->boundary, pairing->time, data, error)
            : space_sample(space, function, pairing->time, data, error)))
    return false;
  if (pairing->kind == REACHES_FORCE) space_weigh(space, 1, data, data);
  double sums[2] = {vector_dot(space->velocity_size, pairing->derivative, data), 0};
  for (size_t i = 0; i < space->velocity_size; i++)
    sums[1] += fabs(pairing->derivative[i] * data[i]);
  mesh_sums(space->mesh, 2, sums);
  *value = sums[0];
  pairing->size = sums[1];
  return true;
}

static bool add_slope(Pairing pairing, int control, double factor, double *sum, Error *error) {
  const Sensitivity *self = pairing.self;
  const Control *about = &self->design->goal.controls[control];
  if (control_is_field(about) || !(about->reaches & pairing.kind)) return true;
  double slope = 0;
  if (!nudge_slope(self->design, control, self->steps[control], pair, &pairing, &pairing.size,
                   &slope, error))
    return false;
  *sum += factor * slope;
  return true;
}

static bool add_unsteady(Pairing pairing, double factor, Error *error) {
  const Sensitivity *self = pairing.self;
  if (!self->unsteady || !(unsteady_data(self->design->flow) & pairing.kind)) return true;
  for (int i = 0; i < self->design->goal.control_count; i++)
    if (!add_slope(pairing, i, factor, &self->unsteady[i], error)) return false;
  return true;
}

bool sensitivity_add_force(const Sensitivity *self, double factor, const double *field, double time,
                           Error *error) {
  vector_add(self->design->flow->space->velocity_size, factor, field, self->force);
  return add_unsteady((Pairing){self, REACHES_FORCE, field, time, 0}, factor, error);
}

bool sensitivity_add_boundary(const Sensitivity *self, double factor, const double *load,
                              double time, Error *error) {
  boundary_add_patches(&self->design->flow->boundary, factor, load, self->boundary);
  return add_unsteady((Pairing){self, REACHES_BOUNDARY, load, time, 0}, factor, error);
}

static bool finish_number(const Sensitivity *self, int control, double *sum, Error *error) {
  const Flow *flow = self->design->flow;
  const double start = flow->problem.stepping.start_time;
  const Pairing pairings[] = {{self, REACHES_INITIAL, self->initial, start, 0},
                              {self, REACHES_FORCE, self->force, start, 0},
                              {self, REACHES_BOUNDARY, self->boundary, start, 0},
                              {self, REACHES_VISCOSITY, self->viscosity, start, 0}};
  if (self->unsteady) *sum += self->unsteady[control];
  for (size_t i = 0; i < sizeof pairings / sizeof *pairings; i++)
    if (!(unsteady_data(flow) & pairings[i].kind) &&
        !add_slope(pairings[i], control, 1, sum, error))
      return false;
  return true;
}

bool sensitivity_finish(const Sensitivity *self, const double *slopes, double *gradient,
                        Error *error) {
  const Design *design = self->design;
  const size_t size = design->flow->space->velocity_size;
  for (int i = 0; i < design->goal.control_count; i++) {
    double *part = design_part(design, gradient, i);
    switch (design->goal.controls[i].kind) {
    case CONTROL_INITIAL:
      boundary_load_to_field(&design->flow->boundary, self->initial, part);
      break;
    case CONTROL_FORCE:
      vector_copy(size, self->force, part);
      break;
    case CONTROL_BOUNDARY:
      vector_copy(size, self->boundary, part);
      design_load_to_boundary(design, part);
      break;
    default:
      *part = slopes[i];
      if (!finish_number(self, i, part, error)) return false;
    }
  }
  return true;
}
