// A steady field that is added to the given boundary values. Its inner product is that of L2 over
// those boundaries.
#include "adjoint/controls/sensitivity.h"
#include "base/vector.h"
#include "sem/measures/surface.h"
#include "sem/mesh/halo.h"
#include "sem/operators/divergence.h"

typedef struct {
  double *areas;         // [node]: this rank's part of the boundaries
  double *inverse_areas; // [node]: of their whole
  double *normal; // the L2 gradient of the flow out through them; NULL if there is an outflow
} Surface;

// Turns a load at the boundaries into the field whose inner products it gives, in place.
static void load_to_surface(const Surface *surface, const Field *field, double *load) {
  space_assemble(&field->space, load);
  space_scale_nodes(&field->space, surface->inverse_areas, load);
  boundary_keep_patches(field->boundary, load);
}

static bool prepare(Design *design, int control, Error *error) {
  const Field *field = design_field(design, control);
  const Boundary *boundary = field->boundary;
  const Space *space = &field->space;
  const size_t nodes = space->mesh->node_count;
  Pool *pool = &design->pool;
  const Surface surface = {pool_doubles(pool, nodes), pool_doubles(pool, nodes),
                           boundary->has_outflow ? NULL : pool_doubles(pool, space->field_size)};
  Surface *kept = design->own[control] = pool_take(pool, 1, sizeof *kept);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  *kept = surface;
  for (int b = 0; b < boundary->count; b++)
    if (boundary->conditions[b].kind == BOUNDARY_VALUE) surface_add_areas(space, b, surface.areas);
  double *inverse = surface.inverse_areas;
  vector_copy(nodes, surface.areas, inverse);
  halo_combine(space->halo, HALO_SUM, 1, inverse);
  for (size_t i = 0; i < nodes; i++) inverse[i] = inverse[i] > 0 ? 1 / inverse[i] : 0;
  if (!surface.normal) return true;
  vector_fill(space->pressure_size, 1, design->flow->work.potential);
  divergence_transpose_add(space, 1, design->flow->work.potential, surface.normal);
  load_to_surface(&surface, field, surface.normal);
  return true;
}

static void apply(const double *part, FieldChange *change) {
  change->boundary = part;
}

static void from_load(const Design *design, int control, double *part) {
  load_to_surface(design->own[control], design_field(design, control), part);
}

static void transpose(const Sensitivity *sensitivity, int control, double *part) {
  const Field *field = design_field(sensitivity->design, control);
  vector_copy(field->space.field_size, sensitivity->boundary + field->start, part);
  from_load(sensitivity->design, control, part);
}

static const double *weights(const Design *design, int control) {
  return ((const Surface *)design->own[control])->areas;
}

static void mask(const Design *design, int control, double *part) {
  boundary_keep_patches(design_field(design, control)->boundary, part);
}

// A closed domain takes no net flow.
static bool project(const Design *design, int control, double *part, Error *error) {
  (void)error;
  const double *normal = ((const Surface *)design->own[control])->normal;
  if (!normal) return true;
  const double square = design_part_dot(design, control, normal, normal);
  const double flow = design_part_dot(design, control, normal, part);
  if (square > 0) vector_add(design_part_size(design, control), -flow / square, normal, part);
  return true;
}

static const FieldControlMethods METHODS = {prepare, apply, transpose, from_load,
                                            weights, mask,  project};

const ControlType BOUNDARY_CONTROL = {"boundary", "velocity", REACHES_BOUNDARY, &METHODS,
                                      .projected_in_search = true};
