// A field that is added to the positions of the nodes. A symmetry plane keeps its orientation, so
// the nodes on one may only slide within it.
#include "adjoint/controls/sensitivity.h"
#include "adjoint/controls/volume_methods.h"
#include "adjoint/controls/walls.h"

static bool prepare(Design *design, int control, Error *error) {
  Boundary *free = design->own[control] = pool_take(&design->pool, 1, sizeof *free);
  const Field *field = design_field(design, control);
  return pool_agree(&design->pool, field->space.mesh->comm, error) &&
         walls_constrain_displacement(free, &design->pool, &field->space, field->boundary, NULL,
                                      error);
}

static void from_load(const Design *design, int control, double *part) {
  space_load_to_field(design->flow->space, part, part);
  design_rebase(design, control, part);
}

static void transpose(const Sensitivity *sensitivity, int control, double *part) {
  shape_load_by_displacement(sensitivity->shape, part);
  from_load(sensitivity->design, control, part);
}

static void mask(const Design *design, int control, double *part) {
  boundary_mask(design->own[control], part);
}

static const FieldControlMethods METHODS = {.prepare = prepare,
                                            .transpose = transpose,
                                            .from_load = from_load,
                                            .weights = control_volume_weights,
                                            .mask = mask};

const ControlType SHAPE_CONTROL = {"shape", "velocity", MOVES_MESH, .methods = &METHODS};
