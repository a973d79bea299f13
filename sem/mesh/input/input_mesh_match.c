#include "sem/mesh/input/input_mesh_match.h"

// How far the curved parts of two joined faces may differ, as a fraction of their width.
static const double CURVE_TOLERANCE = 2e-3;

// A face's true shape at 3 x 3 points (3 in 2D), and the middle of its element, from its center.
typedef struct {
  Point points[9], inside;
} FaceSample;

static Point lattice_position(const InputMesh *mesh, int element, int point) {
  const int k = point / 9, j = point / 3 % 3, i = point % 3;
  return shape_position(&mesh->elements[element].shape, mesh->outline.dimension,
                        (Point){{i - 1, j - 1, k - 1}});
}

static FaceSample sample_face(const InputMesh *mesh, int face, int turn, const Matrix *rotation) {
  const bool solid = mesh->outline.dimension == 3;
  const Point center = input_face_center(mesh, face);
  FaceSample sample = {
      .inside = matrix_apply(rotation, point_minus(lattice_position(mesh, face / 6, 13), center))};
  for (int i = 0; i < (solid ? 9 : 3); i++) {
    const int point = lattice_side_point(3, face % 6, turn, i % 3, i / 3);
    sample.points[i] =
        matrix_apply(rotation, point_minus(lattice_position(mesh, face / 6, point), center));
  }
  return sample;
}

// Whether the two elements lie on opposite sides of their face.
static bool are_opposite(int dimension, const FaceSample *a, const FaceSample *b) {
  const Point *points = a->points;
  const int middle = dimension == 3 ? 4 : 1;
  const Point normal =
      point_cross(point_minus(points[middle + 1], points[middle - 1]),
                  dimension == 3 ? point_minus(points[7], points[1]) : (Point){{0, 0, 1}});
  return (point_dot(normal, point_minus(a->inside, points[middle])) > 0) !=
         (point_dot(normal, point_minus(b->inside, b->points[middle])) > 0);
}

static Point turned_corner(const InputMesh *mesh, int face, int turn, int corner) {
  return mesh->elements[face / 6]
      .shape.points[lattice_side_point(3, face % 6, turn, corner % 2 * 2, corner / 2 * 2)];
}

static int find_turn(const FaceSearch *search, int face, int partner, const Matrix *rotation) {
  const InputMesh *mesh = search->mesh;
  const int dimension = mesh->outline.dimension;
  const Motion motion = {*rotation,
                         point_minus(input_face_center(mesh, partner),
                                     matrix_apply(rotation, input_face_center(mesh, face)))};
  const double tolerance = fmin(search->tolerances[face / 6], search->tolerances[partner / 6]);
  for (int turn = 0; turn < (dimension == 3 ? 8 : 2); turn++) {
    bool fits = true;
    for (int i = 0; fits && i < 2 * (dimension - 1); i++)
      fits = point_distance(motion_apply(&motion, turned_corner(mesh, face, 0, i)),
                            turned_corner(mesh, partner, turn, i)) <= tolerance;
    if (fits) return turn;
  }
  return -1;
}

FaceMatch faces_match(const FaceSearch *search, int face, int partner, Matrix rotation) {
  const InputMesh *mesh = search->mesh;
  const int turn = find_turn(search, face, partner, &rotation);
  if (turn < 0) return (FaceMatch){.turn = turn};
  const Matrix identity = matrix_identity();
  const FaceSample a = sample_face(mesh, face, 0, &rotation);
  const FaceSample b = sample_face(mesh, partner, turn, &identity);
  const double tolerance =
      fmax(search->tolerances[face / 6], CURVE_TOLERANCE * 2 * point_norm(a.points[0]));
  FaceMatch match = {turn, are_opposite(mesh->outline.dimension, &a, &b), true};
  for (int i = 0; i < 9; i++)
    match.same_curve &= point_distance(a.points[i], b.points[i]) <= tolerance;
  return match;
}

bool faces_are_apart(const FaceSearch *search, int face) {
  const InputMesh *mesh = search->mesh;
  return point_distance(input_face_center(mesh, face),
                        input_face_center(mesh, input_face(mesh, face)->partner)) >
         search->tolerances[face / 6];
}

void faces_add_corners(const InputMesh *mesh, int face, int partner, int turn, MotionFit *fit) {
  for (int i = 0; i < 2 * (mesh->outline.dimension - 1); i++)
    motion_fit_add(fit, turned_corner(mesh, face, 0, i), turned_corner(mesh, partner, turn, i));
}
