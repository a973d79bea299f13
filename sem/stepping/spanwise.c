#include "sem/stepping/spanwise.h"

#include <math.h>

// Being tangent to every boundary, w is free of stress wherever the velocity is not given.
static BoundaryKind kind_along_span(BoundaryKind of_velocity) {
  if (of_velocity == BOUNDARY_WALL || of_velocity == BOUNDARY_VALUE) return BOUNDARY_WALL;
  return of_velocity == BOUNDARY_PERIODIC ? BOUNDARY_PERIODIC : BOUNDARY_FLUX;
}

static FieldProblem without_data(FieldProblem field) {
  field.initial = field.source = (VectorFunction){0};
  return field;
}

static bool check_plane(const Problem *plane, double wavenumber, Error *error) {
  if (plane->velocity.components != 2 || plane->spanwise != 0)
    return error_set(error, ERROR_INPUT, "a spanwise wavenumber needs a flow in two dimensions");
  return isfinite(wavenumber) ||
         error_set(error, ERROR_INPUT, "the spanwise wavenumber must be finite");
}

bool spanwise_pose(Pool *pool, const Problem *plane, double wavenumber, Problem *posed,
                   Error *error) {
  if (!check_plane(plane, wavenumber, error)) return false;
  const FieldProblem *velocity = &plane->velocity;
  FieldProblem *scalars = pool_take(pool, plane->scalar_count + 1, sizeof *scalars);
  BoundaryCondition *conditions = pool_take(pool, plane->boundary_count, sizeof *conditions);
  if (!pool_check(pool, error)) return false;
  for (int i = 0; i < plane->boundary_count; i++)
    conditions[i].kind = kind_along_span(velocity->boundaries[i].kind);
  for (int i = 0; i < plane->scalar_count; i++) scalars[i] = without_data(plane->scalars[i]);
  scalars[plane->scalar_count] =
      (FieldProblem){.name = "spanwise",
                     .components = 1,
                     .material = {material_diffusivity(velocity->material), 1},
                     .boundaries = conditions,
                     .tolerance = velocity->tolerance};
  *posed = *plane;
  posed->velocity = without_data(*velocity);
  posed->scalars = scalars;
  posed->scalar_count++;
  posed->flow_rate = (FlowRate){0};
  posed->spanwise = wavenumber;
  return true;
}
