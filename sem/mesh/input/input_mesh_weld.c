#include "sem/mesh/input/input_mesh_weld.h"

// An exact order, so that welding ends.
static bool is_lower(Point a, Point b) {
  for (int axis = 0; axis < 3; axis++)
    if (a.x[axis] != b.x[axis]) return a.x[axis] < b.x[axis];
  return false;
}

// Returns whether a point moved.
static bool weld_face(const FaceSearch *search, int face) {
  const InputMesh *mesh = search->mesh;
  const int partner = input_face(mesh, face)->partner, turn = input_face(mesh, face)->turn;
  const double tolerance = fmin(search->tolerances[face / 6], search->tolerances[partner / 6]);
  Point *own = mesh->elements[face / 6].shape.points;
  Point *other = mesh->elements[partner / 6].shape.points;
  bool moved = false;
  for (int i = 0; i < (mesh->outline.dimension == 3 ? 9 : 3); i++) {
    Point *a = &own[lattice_side_point(3, face % 6, 0, i % 3, i / 3)];
    Point *b = &other[lattice_side_point(3, partner % 6, turn, i % 3, i / 3)];
    if (point_distance(*a, *b) > tolerance) continue;
    moved |= is_lower(*a, *b) || is_lower(*b, *a);
    if (is_lower(*a, *b))
      *b = *a;
    else
      *a = *b;
  }
  return moved;
}

void input_mesh_weld(const FaceSearch *search) {
  const InputMesh *mesh = search->mesh;
  for (bool moved = true; moved;) {
    moved = false;
    for (int face = 0; face < 6 * mesh->outline.element_count;
         face = input_mesh_next_face(mesh, face))
      if (input_face(mesh, face)->partner > face) moved |= weld_face(search, face);
  }
}
