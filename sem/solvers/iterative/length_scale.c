#include "sem/solvers/iterative/length_scale.h"

#include <math.h>

#include "sem/mesh/point.h"

// A boundary below this share of the width is a detail, which must not loosen every tolerance.
static const double SMALLEST_SHARE = 0.01;

// How far some points reach along each axis, and against it.
typedef struct {
  double reach[3][2];
} Bounds;

static const Bounds EMPTY = {
    {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}};

static void include(Bounds *bounds, const Mesh *mesh, const double *positions, int point) {
  for (int axis = 0; axis < mesh->dimension; axis++) {
    const double position = positions[axis * mesh->element_size + point];
    bounds->reach[axis][0] = fmax(bounds->reach[axis][0], position);
    bounds->reach[axis][1] = fmax(bounds->reach[axis][1], -position);
  }
}

// Collective. The sides of the box around all ranks' points; negative where there are none.
static Point extents_of(const Mesh *mesh, Bounds bounds) {
  mesh_reduce(mesh, bounds.reach, 6, MPI_DOUBLE, MPI_MAX);
  Point extents;
  for (int axis = 0; axis < 3; axis++)
    extents.x[axis] = bounds.reach[axis][0] + bounds.reach[axis][1];
  return extents;
}

// The second largest extent, since a channel may be very long, and an extruded mesh very thin.
static double domain_width(const Space *space) {
  const Mesh *mesh = space->mesh;
  Bounds bounds = EMPTY;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_element_positions(mesh, element, space->scratch);
    for (int i = 0; i < mesh->element_size; i++) include(&bounds, mesh, space->scratch, i);
  }
  const Point extents = extents_of(mesh, bounds);
  const double *x = extents.x;
  return fmax(fmin(x[0], x[1]), fmin(fmax(x[0], x[1]), x[2]));
}

// The largest extent.
static double boundary_size(const Space *space, int boundary) {
  const Mesh *mesh = space->mesh;
  Bounds bounds = EMPTY;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
    if (face->boundary != boundary) continue;
    mesh_element_positions(mesh, face->element, space->scratch);
    for (int i = 0; i < mesh->side_size; i++)
      include(&bounds, mesh, space->scratch, mesh_side_point(mesh, face->side, i));
  }
  const Point extents = extents_of(mesh, bounds);
  return fmax(fmax(extents.x[0], extents.x[1]), extents.x[2]);
}

double length_scale(const Boundary *boundary) {
  const double width = domain_width(boundary->space);
  double length = width;
  for (int number = 0; number < boundary->count; number++) {
    const BoundaryKind kind = boundary->conditions[number].kind;
    if (kind != BOUNDARY_WALL && kind != BOUNDARY_VALUE) continue;
    const double size = boundary_size(boundary->space, number);
    if (size > 0) length = fmin(length, size);
  }
  return fmax(length, SMALLEST_SHARE * width);
}
