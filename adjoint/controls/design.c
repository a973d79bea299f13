#include "adjoint/controls/design.h"

#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/mesh/halo.h"
#include "sem/operators/divergence.h"
#include "sem/operators/surface.h"

static const Space *space_of(const Design *design) {
  return design->flow->space;
}

static bool measure_boundary(Design *design, Error *error) {
  const Flow *flow = design->flow;
  const Space *space = flow->space;
  const size_t nodes = space->mesh->node_count;
  design->areas = pool_doubles(&design->pool, nodes);
  design->inverse_areas = pool_doubles(&design->pool, nodes);
  if (!flow->boundary.has_outflow) design->normal = pool_doubles(&design->pool, space->field_size);
  if (!pool_agree(&design->pool, space->mesh->comm, error)) return false;
  for (int b = 0; b < flow->problem.boundary_count; b++)
    if (flow->problem.boundaries[b].kind == BOUNDARY_VELOCITY)
      surface_add_areas(space, b, design->areas);
  double *inverse = design->inverse_areas;
  vector_copy(nodes, design->areas, inverse);
  halo_combine(space->halo, HALO_SUM, 1, inverse);
  for (size_t i = 0; i < nodes; i++) inverse[i] = inverse[i] > 0 ? 1 / inverse[i] : 0;
  if (!design->normal) return true;
  for (size_t i = 0; i < space->pressure_size; i++) flow->potential[i] = 1;
  divergence_transpose_add(space, 1, flow->potential, design->normal);
  design_load_to_boundary(design, design->normal);
  return true;
}

static bool allocate(Design *design, Error *error) {
  const Space *space = space_of(design);
  const int count = design->goal.control_count;
  design->starts = pool_take(&design->pool, count + 1, sizeof *design->starts);
  for (int i = 0; design->starts && i < count; i++) {
    const Control *control = &design->goal.controls[i];
    design->starts[i + 1] = design->size += control_is_field(control) ? space->field_size : 1;
    design->reaches |= control->reaches;
  }
  design->changed = pool_doubles(&design->pool, space->field_size);
  design->change = pool_doubles(&design->pool, design->size);
  design->offsets = pool_doubles(&design->pool, count);
  return pool_agree(&design->pool, space->mesh->comm, error);
}

bool design_create(Flow *flow, const Goal *goal, const double *initial, Design **created,
                   Error *error) {
  Design *design = *created = pool_create_owner(flow->space->mesh->comm, sizeof *design, error);
  if (!design) return false;
  design->flow = flow;
  design->goal = *goal;
  design->initial = design->base = initial;
  if (allocate(design, error) &&
      (goal_find_control(&design->goal, CONTROL_BOUNDARY) < 0 || measure_boundary(design, error)))
    return true;
  design_destroy(created);
  return false;
}

void design_destroy(Design **design) {
  if (*design) pool_free(&(*design)->pool);
  *design = NULL;
}

static const double *present_part(const Design *design, ControlKind kind) {
  const int control = goal_find_control(&design->goal, kind);
  return control < 0 ? NULL : design_part(design, design->change, control);
}

static bool apply_initial(Design *design, bool shifted, Error *error) {
  const Space *space = space_of(design);
  const double *change = present_part(design, CONTROL_INITIAL);
  design->initial = design->changed;
  if (!shifted)
    vector_copy(space->field_size, design->base, design->changed);
  else if (!space_sample(space, &design->goal.initial, design->flow->problem.stepping.start_time,
                         design->changed, error))
    return false;
  if (change) vector_add(space->field_size, 1, change, design->changed);
  return true;
}

bool design_apply(Design *design, const double *change, Error *error) {
  Goal *goal = &design->goal;
  if (change)
    vector_copy(design->size, change, design->change);
  else
    vector_zero(design->size, design->change);
  unsigned shifted = 0;
  for (int i = 0; i < goal->control_count; i++) {
    if (control_is_field(&goal->controls[i])) continue;
    design->offsets[i] = design->change[design->starts[i]];
    shifted |= goal->controls[i].reaches;
  }
  if (shifted &&
      !error_agree(space_of(design)->mesh->comm,
                   goal->shift(goal->context, design->offsets, &goal->coefficients, error), error))
    return false;
  const Revision revision = {goal->coefficients.viscosity, goal->coefficients.density,
                             present_part(design, CONTROL_FORCE),
                             present_part(design, CONTROL_BOUNDARY)};
  return apply_initial(design, shifted & REACHES_INITIAL, error) &&
         (design->reaches == REACHES_INITIAL || flow_revise(design->flow, revision, error));
}

double design_part_dot(const Design *design, int control, const double *a, const double *b) {
  const Space *space = space_of(design);
  const Control *about = &design->goal.controls[control];
  if (!control_is_field(about)) return *a * *b;
  if (about->kind != CONTROL_BOUNDARY) return space_dot(space, a, b);
  const size_t nodes = space->mesh->node_count;
  double sum = 0;
  for (size_t at = 0; at < space->field_size; at += nodes)
    for (size_t i = 0; i < nodes; i++) sum += design->areas[i] * a[at + i] * b[at + i];
  return parallel_sum(space->mesh->comm, sum);
}

double design_part_norm(const Design *design, int control, const double *part) {
  return sqrt(design_part_dot(design, control, part, part));
}

double design_dot(const Design *design, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < design->goal.control_count; i++)
    sum += design_part_dot(design, i, design_part(design, a, i), design_part(design, b, i));
  return sum;
}

void design_mask(const Design *design, int control, double *part) {
  const Flow *flow = design->flow;
  const Control *about = &design->goal.controls[control];
  if (about->kind == CONTROL_BOUNDARY)
    boundary_keep_patches(&flow->boundary, part);
  else if (control_is_field(about))
    boundary_mask(&flow->boundary, part);
}

void design_load_to_boundary(const Design *design, double *load) {
  const Space *space = space_of(design);
  space_assemble(space, load);
  for (size_t i = 0; i < space->field_size; i++)
    load[i] *= design->inverse_areas[i % space->mesh->node_count];
  boundary_keep_patches(&design->flow->boundary, load);
}

bool design_project(const Design *design, int control, double *part, Error *error) {
  const Control *about = &design->goal.controls[control];
  if (about->kind != CONTROL_BOUNDARY)
    return !control_is_field(about) || flow_project(design->flow, part, error);
  if (!design->normal) return true;
  const double square = design_part_dot(design, control, design->normal, design->normal);
  const double flow = design_part_dot(design, control, design->normal, part);
  if (square > 0) vector_add(space_of(design)->field_size, -flow / square, design->normal, part);
  return true;
}
