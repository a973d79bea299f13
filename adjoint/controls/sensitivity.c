#include "adjoint/controls/sensitivity.h"

#include <math.h>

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
  const size_t size = design->flow->space->field_size;
  const int controls = design->goal.control_count;
  Sensitivity self = {design, .initial = pool_doubles(pool, size),
                      .slopes = pool_doubles(pool, controls), .scratch = pool_doubles(pool, size),
                      .weighed = pool_doubles(pool, size)};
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

// Each adds this rank's part of what the numbers do through one kind of data, to self->slopes.
static bool through_force(const Sensitivity *self, const double *field, double time, Error *error) {
  const Flow *flow = self->design->flow;
  space_weigh(flow->space, 1, field, self->weighed);
  return space_sample_transpose(flow->space, &flow->problem.force, time, self->weighed,
                                self->slopes, error);
}

static bool through_boundary(const Sensitivity *self, const double *load, double time,
                             Error *error) {
  return boundary_sample_transpose(&self->design->flow->boundary, time, load, self->slopes, error);
}

static bool through_steady_data(const Sensitivity *self, Error *error) {
  const Goal *goal = &self->design->goal;
  const Flow *flow = self->design->flow;
  const unsigned steady = reached_by_numbers(goal) & ~unsteady_data(flow);
  const double start = flow->problem.stepping.start_time;
  const Coefficients by = {.viscosity = self->viscosity ? *self->viscosity : 0};
  return (!(steady & REACHES_INITIAL) ||
          space_sample_transpose(flow->space, &goal->initial, start, self->initial, self->slopes,
                                 error)) &&
         (!(steady & REACHES_FORCE) || through_force(self, self->force, start, error)) &&
         (!(steady & REACHES_BOUNDARY) || through_boundary(self, self->boundary, start, error)) &&
         (!self->viscosity || goal->shift_transpose(goal->context, &by, self->slopes, error));
}

// Adds the ranks' parts up, if all have found theirs.
static bool sum_slopes(const Sensitivity *self, bool found, Error *error) {
  const Mesh *mesh = self->design->flow->space->mesh;
  if (!error_agree(mesh->comm, found, error)) return false;
  mesh_sums(mesh, self->design->goal.control_count, self->slopes);
  return true;
}

static bool add_unsteady(const Sensitivity *self, unsigned kind, double factor,
                         const double *derivative, double time, Error *error) {
  if (!self->unsteady || !(unsteady_data(self->design->flow) & kind)) return true;
  const int controls = self->design->goal.control_count;
  vector_zero(controls, self->slopes);
  const bool found =
      (kind == REACHES_FORCE ? through_force : through_boundary)(self, derivative, time, error);
  if (!sum_slopes(self, found, error)) return false;
  vector_add(controls, factor, self->slopes, self->unsteady);
  return true;
}

bool sensitivity_add_force(const Sensitivity *self, double factor, const double *field, double time,
                           Error *error) {
  vector_add(self->design->flow->space->field_size, factor, field, self->force);
  return add_unsteady(self, REACHES_FORCE, factor, field, time, error);
}

bool sensitivity_add_boundary(const Sensitivity *self, double factor, const double *load,
                              double time, Error *error) {
  boundary_add_patches(&self->design->flow->boundary, factor, load, self->boundary);
  return add_unsteady(self, REACHES_BOUNDARY, factor, load, time, error);
}

bool sensitivity_finish(const Sensitivity *self, const double *slopes, double *gradient,
                        Error *error) {
  const Design *design = self->design;
  const size_t size = design->flow->space->field_size;
  vector_zero(design->goal.control_count, self->slopes);
  if (!sum_slopes(self, through_steady_data(self, error), error)) return false;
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
      *part = slopes[i] + self->slopes[i] + (self->unsteady ? self->unsteady[i] : 0);
    }
  }
  return true;
}
