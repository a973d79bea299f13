#include "sem/solvers/iterative/finite_volumes.h"

#include <math.h>

#include "sem/element/basis.h"
#include "sem/element/lattice.h"

typedef struct {
  const Space *space;
  const Rims *rims;
  Rule gauss;
  Rows rows;
  Multigrid *matrix;
  double *resistances; // [element][rim]: from the point to the face, and then to the neighbor's
} Assembly;

// What a cell passes along an axis, under a unit slope by the reference coordinate.
static double conductivity(const Assembly *self, const Geometry *geometry, int axis, int point) {
  const int count = self->gauss.count, stride = lattice_stride(count, axis);
  return geometry_area_squared(geometry, axis, point) / fabs(geometry->jacobian[point]) *
         self->space->to_pressure->weights[point] / self->gauss.weights[point / stride % count];
}

static void connect(const Assembly *self, int64_t row, int64_t column, double conductance) {
  multigrid_add(self->matrix, row, row, conductance);
  multigrid_add(self->matrix, row, column, -conductance);
}

static int64_t first_row(const Assembly *self, size_t element) {
  return self->rows.first + (int64_t)element * self->space->element_pressures;
}

static void connect_inside(const Assembly *self, LocalIndex element) {
  const Space *space = self->space;
  const Rims *rims = self->rims;
  const double *points = self->gauss.points;
  const int count = self->gauss.count;
  const int64_t first = first_row(self, element);
  const Geometry geometry =
      geometry_evaluate(space->mesh, space->to_pressure, element, space->scratch);
  for (int axis = 0, stride = 1; axis < space->mesh->dimension; axis++, stride *= count)
    for (int i = 0; i < space->element_pressures; i++) {
      const int along = i / stride % count, next = i + stride;
      if (along + 1 == count) continue;
      const double conductance =
          (conductivity(self, &geometry, axis, i) + conductivity(self, &geometry, axis, next)) /
          (2 * (points[along + 1] - points[along]));
      connect(self, first + i, first + next, conductance);
      connect(self, first + next, first + i, conductance);
    }
  for (int i = 0; i < rims->count; i++)
    rims->sent[(size_t)element * rims->count + i] =
        (1 + points[0]) / conductivity(self, &geometry, i / rims->on_side / 2, rims->pressures[i]);
}

static void connect_neighbors(const Assembly *self) {
  const Rims *rims = self->rims;
  const size_t count = (size_t)rims->element_count * rims->count;
  rims_trade(rims);
  for (size_t at = 0; at < count; at++) {
    self->resistances[at] = rims->sums[rims->faces.slots[at]];
    // One more than the row, as zero stands for the boundary.
    rims->sent[at] =
        (double)(first_row(self, at / rims->count) + rims->pressures[at % rims->count] + 1);
  }
  rims_trade(rims);
  for (size_t at = 0; at < count; at++)
    if (rims_received(rims, at) > 0)
      connect(self, (int64_t)rims->sent[at] - 1, (int64_t)rims_received(rims, at) - 1,
              1 / self->resistances[at]);
}

// Connects a rim's point to a pressure of zero.
static void ground(const Assembly *self, size_t element, int rim) {
  const int64_t row = first_row(self, element) + self->rims->pressures[rim];
  multigrid_add(self->matrix, row, row, 1 / self->resistances[element * self->rims->count + rim]);
}

static void hold(const Assembly *self, const Boundary *boundary, const Problem *problem) {
  const Mesh *mesh = self->space->mesh;
  const int on_side = self->rims->on_side;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    for (int i = 0; problem->boundaries[face->boundary].kind == BOUNDARY_OUTFLOW && i < on_side;
         i++)
      ground(self, face->element, face->side * on_side + i);
  if (!boundary->has_outflow && self->rows.first == 0) ground(self, 0, 0);
}

bool finite_volumes_create(const Boundary *boundary, const Problem *problem, const Rims *rims,
                           Multigrid **created, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  Pool scratch = {0};
  Assembly self = {space, rims, rule_gauss(mesh->order - 1),
                   multigrid_share_rows(mesh->comm, (int64_t)space->pressure_size),
                   .resistances =
                       pool_doubles(&scratch, (size_t)mesh->element_count * rims->count)};
  const bool made =
      pool_agree(&scratch, mesh->comm, error) &&
      multigrid_create(mesh->comm, self.rows, 2 * mesh->dimension + 1, created, error);
  if (made) {
    self.matrix = *created;
    for (LocalIndex element = 0; element < mesh->element_count; element++)
      connect_inside(&self, element);
    connect_neighbors(&self);
    hold(&self, boundary, problem);
  }
  pool_free(&scratch);
  return made && multigrid_set_up(*created, error);
}
