#include "sem/solvers/iterative/finite_volumes.h"

#include <math.h>

#include "sem/element/basis.h"
#include "sem/element/lattice.h"

typedef struct {
  const Space *space;
  const FaceOverlap *overlap;
  Rule gauss;
  Rows rows;
  Multigrid *matrix;
  double *resistances; // [element][point]: from the point to the face, and then to the neighbor's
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
  const FaceOverlap *overlap = self->overlap;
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
  for (int i = 0; i < overlap->count; i++)
    overlap->sent[(size_t)element * overlap->count + i] =
        (1 + points[0]) /
        conductivity(self, &geometry, i / overlap->on_side / 2, overlap->pressures[i]);
}

static void connect_neighbors(const Assembly *self) {
  const FaceOverlap *overlap = self->overlap;
  const size_t count = (size_t)overlap->element_count * overlap->count;
  face_overlap_trade(overlap);
  for (size_t at = 0; at < count; at++) {
    self->resistances[at] = overlap->sums[overlap->faces.slots[at]];
    // One more than the row, as zero stands for the boundary.
    overlap->sent[at] = (double)(first_row(self, at / overlap->count) +
                                 overlap->pressures[at % overlap->count] + 1);
  }
  face_overlap_trade(overlap);
  for (size_t at = 0; at < count; at++)
    if (face_overlap_received(overlap, at) > 0)
      connect(self, (int64_t)overlap->sent[at] - 1, (int64_t)face_overlap_received(overlap, at) - 1,
              1 / self->resistances[at]);
}

// Connects a point of the overlap to a pressure of zero.
static void ground(const Assembly *self, size_t element, int point) {
  const int64_t row = first_row(self, element) + self->overlap->pressures[point];
  multigrid_add(self->matrix, row, row,
                1 / self->resistances[element * self->overlap->count + point]);
}

static void hold(const Assembly *self, const Boundary *boundary) {
  const Mesh *mesh = self->space->mesh;
  const int on_side = self->overlap->on_side;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    for (int i = 0; boundary->conditions[face->boundary].kind == BOUNDARY_OUTFLOW && i < on_side;
         i++)
      ground(self, face->element, face->side * on_side + i);
  if (!boundary->has_outflow && self->rows.first == 0) ground(self, 0, 0);
}

bool finite_volumes_create(const Boundary *boundary, const FaceOverlap *overlap,
                           Multigrid **created, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  Pool scratch = {0};
  Assembly self = {space, overlap, rule_gauss(mesh->order - 1),
                   multigrid_share_rows(mesh->comm, (int64_t)space->pressure_size),
                   .resistances =
                       pool_doubles(&scratch, (size_t)mesh->element_count * overlap->count)};
  const bool made =
      pool_agree(&scratch, mesh->comm, error) &&
      multigrid_create(mesh->comm, self.rows, 2 * mesh->dimension + 1, created, error);
  if (made) {
    self.matrix = *created;
    for (LocalIndex element = 0; element < mesh->element_count; element++)
      connect_inside(&self, element);
    connect_neighbors(&self);
    hold(&self, boundary);
  }
  pool_free(&scratch);
  return made && multigrid_set_up(*created, error);
}
