#include "sem/operators/symmetry.h"

#include <float.h>
#include <inttypes.h>

#include "sem/mesh/halo.h"
#include "sem/mesh/turns.h"

// How far a flat face may bulge, as a share of its width. Mesh files may hold single precision,
// which a slanted face feels the more, the farther it is from the origin.
static const double FLATNESS = 1e-5, WORST_FLATNESS = 1e-3;

// A face that bends from its neighbors on two opposite edges by less than this is a curve's facet.
static const double FACET_ANGLE = 40 * M_PI / 180;

// Sums over the symmetry faces at each node, whose unit normals are n.
typedef struct {
  const Boundary *boundary;
  Point *normals; // [face]: out of the fluid; zero unless it is a symmetry face
  double *sums;   // of n: [axis][node]
  double *held;   // of n n': [axis][axis][node]
} Planes;

static Point side_position(const Mesh *mesh, const double *positions, int side, int i) {
  return point_load(mesh->dimension, positions + mesh_side_point(mesh, side, i),
                    mesh->element_size);
}

// The axis that a side is normal to, or -1.
static int normal_axis(const Mesh *mesh, const double *positions, int side) {
  double extents[3] = {0, 0, mesh->dimension == 2 ? INFINITY : 0};
  for (int i = 0; i < mesh->side_size; i++) {
    const Point offset = point_minus(side_position(mesh, positions, side, i),
                                     side_position(mesh, positions, side, 0));
    for (int axis = 0; axis < 3; axis++) extents[axis] = fmax(extents[axis], fabs(offset.x[axis]));
  }
  for (int axis = 0; axis < 3; axis++)
    if (extents[axis] <= FLATNESS * fmin(extents[(axis + 1) % 3], extents[(axis + 2) % 3]))
      return axis;
  return -1;
}

// Gives a side's unit normal out of the element, and returns whether the side is flat.
static bool find_normal(const Mesh *mesh, const double *positions, int side, Point *normal) {
  const int last = mesh->side_size - 1;
  const Point origin = side_position(mesh, positions, side, 0);
  const Point diagonal = point_minus(side_position(mesh, positions, side, last), origin);
  const Point across = mesh->dimension == 2
                           ? (Point){{0, 0, 1}}
                           : point_minus(side_position(mesh, positions, side, last - mesh->order),
                                         side_position(mesh, positions, side, mesh->order));
  const double outward = (side % 2 ? 1 : -1) * (side / 2 == 1 ? -1 : 1);
  *normal = point_scaled(outward, point_unit(point_cross(diagonal, across)));
  const int axis = normal_axis(mesh, positions, side);
  if (axis >= 0) {
    *normal = point_scaled(copysign(1, normal->x[axis]), matrix_identity().rows[axis]);
    return true;
  }
  const double width = point_norm(diagonal), rounding = 8 * FLT_EPSILON * point_norm(origin);
  const double allowed = fmin(fmax(FLATNESS * width, rounding), WORST_FLATNESS * width);
  for (int i = 0; i <= last; i++)
    if (!(fabs(point_dot(*normal, point_minus(side_position(mesh, positions, side, i), origin))) <=
          allowed))
      return false;
  return true;
}

static bool refuse_curve(const Mesh *mesh, BoundaryFace face, const char *fault, Error *error) {
  return error_set(error, ERROR_INPUT,
                   "element %" PRId64 " has a symmetry face that is %s; a symmetry boundary must "
                   "be a plane",
                   mesh->element_ids[face.element] + 1, fault);
}

static LocalIndex side_node(const Mesh *mesh, BoundaryFace face, int i) {
  return mesh_nodes_of(mesh, face.element)[mesh_side_point(mesh, face.side, i)];
}

// A face's normal, as its `i`th node sees it.
static Point node_normal(const Planes *self, LocalIndex f, int i) {
  const Mesh *mesh = self->boundary->space->mesh;
  const BoundaryFace face = mesh->faces[f];
  return turns_point_to_node(mesh, face.element, mesh_side_point(mesh, face.side, i),
                             self->normals[f]);
}

static void add_held(const Planes *self, LocalIndex node, Matrix held) {
  const Mesh *mesh = self->boundary->space->mesh;
  double *entry = self->held + node;
  for (int a = 0; a < mesh->dimension; a++)
    for (int b = 0; b < mesh->dimension; b++, entry += mesh->node_count)
      *entry += held.rows[a].x[b];
}

static Matrix held_at(const Planes *self, LocalIndex node) {
  const Space *space = self->boundary->space;
  Matrix held = {0};
  for (int a = 0; a < space->components; a++)
    held.rows[a] = point_load(space->components, self->held + a * space->field_size + node,
                              space->mesh->node_count);
  return held;
}

static bool add_faces(const Planes *self, Error *error) {
  const Space *space = self->boundary->space;
  const Mesh *mesh = space->mesh;
  for (LocalIndex f = 0; f < mesh->face_count; f++) {
    const BoundaryFace face = mesh->faces[f];
    if (self->boundary->conditions[face.boundary].kind != BOUNDARY_SYMMETRY) continue;
    mesh_element_positions(mesh, face.element, space->scratch);
    if (!find_normal(mesh, space->scratch, face.side, &self->normals[f]))
      return refuse_curve(mesh, face, "curved", error);
    for (int i = 0; i < mesh->side_size; i++) {
      const LocalIndex node = side_node(mesh, face, i);
      const Point normal = node_normal(self, f, i);
      for (int axis = 0; axis < mesh->dimension; axis++)
        self->sums[axis * mesh->node_count + node] += normal.x[axis];
      add_held(self, node, matrix_outer(normal, normal));
    }
  }
  return true;
}

// Whether another face meets this one, at its `i`th node, as the facets of a curve do.
static bool bends_slightly(const Planes *self, LocalIndex f, int i) {
  const Mesh *mesh = self->boundary->space->mesh;
  const LocalIndex node = side_node(mesh, mesh->faces[f], i);
  const Point normal = node_normal(self, f, i);
  const Point sum = point_load(mesh->dimension, self->sums + node, mesh->node_count);
  const double cosine = 2 * point_dot(normal, sum) / matrix_trace(held_at(self, node)) - 1;
  return cosine < cos(SAME_DIRECTION) && cosine > cos(FACET_ANGLE);
}

// Every corner of a curve of flat faces would hold the flow, as a wall does.
static bool check_facets(const Planes *self, Error *error) {
  const Mesh *mesh = self->boundary->space->mesh;
  const int order = mesh->order, line = order + 1, row = mesh->dimension == 3 ? line : 0;
  for (LocalIndex f = 0; f < mesh->face_count; f++) {
    if (point_norm(self->normals[f]) == 0) continue;
    if ((bends_slightly(self, f, row) && bends_slightly(self, f, row + order)) ||
        (row && bends_slightly(self, f, 1) && bends_slightly(self, f, 1 + order * line)))
      return refuse_curve(mesh, mesh->faces[f], "one flat piece of a curved surface", error);
  }
  return true;
}

static bool is_diagonal(const Matrix *projector) {
  const Point *rows = projector->rows;
  return fabs(rows[0].x[1]) + fabs(rows[0].x[2]) + fabs(rows[1].x[2]) <= 1e-14;
}

static void constrain_nodes(const Planes *self, Pool *pool, Projectors *slanted, double *fixed) {
  const Mesh *mesh = self->boundary->space->mesh;
  for (LocalIndex node = 0; node < mesh->node_count; node++) {
    const Matrix held = held_at(self, node);
    if (fixed[node] || matrix_trace(held) == 0) continue;
    const Matrix projector = projector_without(held);
    if (!is_diagonal(&projector))
      projectors_add(slanted, pool, (Projector){node, projector});
    else
      for (int c = 0; c < mesh->dimension; c++)
        fixed[c * mesh->node_count + node] = projector.rows[c].x[c] < 0.5;
  }
}

// The values that a boundary gives on an axis are the user's, but a control must keep to the axis.
static void add_axes(const Planes *self, Pool *pool, const double *fixed, Projectors *axial) {
  const Turns *turns = self->boundary->space->mesh->turns;
  for (LocalIndex i = 0; turns && i < turns->axis_count; i++) {
    const AxisNode *axis = &turns->axis[i];
    add_held(self, axis->node, axis->across);
    if (fixed[axis->node])
      projectors_add(axial, pool, (Projector){axis->node, projector_without(axis->across)});
  }
}

static bool has_planes(const Boundary *boundary) {
  for (int b = 0; b < boundary->count; b++)
    if (boundary->conditions[b].kind == BOUNDARY_SYMMETRY) return true;
  return false;
}

static bool find_planes(const Planes *self, Error *error) {
  const Space *space = self->boundary->space;
  if (!error_agree(space->mesh->comm, add_faces(self, error), error)) return false;
  space_assemble(space, self->sums);
  halo_combine(space->halo, HALO_SUM, space->components * space->components, self->held);
  return error_agree(space->mesh->comm, check_facets(self, error), error);
}

bool symmetry_constrain(Boundary *boundary, Pool *pool, double *fixed, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  if (space->components == 1 || !(has_planes(boundary) || mesh->turns)) return true;
  Pool scratch = {0};
  const Planes planes = {boundary, pool_take(&scratch, mesh->face_count, sizeof(Point)),
                         pool_doubles(&scratch, space->field_size),
                         pool_doubles(&scratch, space->components * space->field_size)};
  const bool found = pool_agree(&scratch, mesh->comm, error) && find_planes(&planes, error);
  if (found) {
    add_axes(&planes, pool, fixed, &boundary->axial);
    constrain_nodes(&planes, pool, &boundary->slanted, fixed);
  }
  pool_free(&scratch);
  return found && pool_agree(pool, mesh->comm, error);
}
