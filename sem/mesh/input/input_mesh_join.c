// Joining an input mesh's faces. Neighbors and periodic partners are both found by position, and
// must be translates of one another.
#include "sem/mesh/input/input_mesh_weld.h"
#include "sem/mesh/input/union_find.h"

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

static FaceSample sample_face(const InputMesh *mesh, int face, int turn) {
  const bool solid = mesh->outline.dimension == 3;
  const Point center = input_face_center(mesh, face);
  FaceSample sample = {.inside = point_minus(lattice_position(mesh, face / 6, 13), center)};
  for (int i = 0; i < (solid ? 9 : 3); i++)
    sample.points[i] = point_minus(
        lattice_position(mesh, face / 6, lattice_side_point(3, face % 6, turn, i % 3, i / 3)),
        center);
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

// The turn of the partner that brings its corners onto the face's, or -1.
static int find_turn(const FaceSearch *search, int face, int partner) {
  const InputMesh *mesh = search->mesh;
  const int dimension = mesh->outline.dimension;
  const Point *own = mesh->elements[face / 6].shape.points;
  const Point *other = mesh->elements[partner / 6].shape.points;
  const Point shift = point_minus(input_face_center(mesh, partner), input_face_center(mesh, face));
  const double tolerance = fmin(search->tolerances[face / 6], search->tolerances[partner / 6]);
  for (int turn = 0; turn < (dimension == 3 ? 8 : 2); turn++) {
    bool fits = true;
    for (int i = 0; fits && i < 2 * (dimension - 1); i++) {
      const int u = i % 2 * 2, v = i / 2 * 2;
      fits = point_distance(point_add(own[lattice_side_point(3, face % 6, 0, u, v)], 1, shift),
                            other[lattice_side_point(3, partner % 6, turn, u, v)]) <= tolerance;
    }
    if (fits) return turn;
  }
  return -1;
}

static bool check_pair(const FaceSearch *search, int face, Error *error) {
  const InputMesh *mesh = search->mesh;
  InputFace *own = input_face(mesh, face);
  const int dimension = mesh->outline.dimension, other = own->partner / 6 + 1;
  const bool periodic =
      point_distance(input_face_center(mesh, face), input_face_center(mesh, own->partner)) >
      search->tolerances[face / 6];
  own->turn = find_turn(search, face, own->partner);
  const FaceSample a = sample_face(mesh, face, 0);
  const FaceSample b = sample_face(mesh, own->partner, own->turn < 0 ? 0 : own->turn);
  if (periodic && (own->turn < 0 || !are_opposite(dimension, &a, &b)))
    return input_face_refuse(mesh, face, error,
                             "this periodic face does not match its partner on element %d; the "
                             "two must differ by a translation",
                             other);
  if (own->turn < 0)
    return input_face_refuse(mesh, face, error,
                             "element %d has other corners there; the mesh must be conforming",
                             other);
  if (!are_opposite(dimension, &a, &b))
    return input_face_refuse(mesh, face, error,
                             "element %d lies on the same side of it, so one of the two is "
                             "inverted or they overlap",
                             other);
  const double tolerance =
      fmax(search->tolerances[face / 6], CURVE_TOLERANCE * 2 * point_norm(a.points[0]));
  for (int i = 0; i < 9; i++)
    if (!(point_distance(a.points[i], b.points[i]) <= tolerance))
      return input_face_refuse(mesh, face, error,
                               "element %d gives it another curve, which leaves a gap", other);
  return true;
}

// The size of the fan from a point to a face's rim. It is least for points of the face.
static double fan_size(const InputMesh *mesh, int face, Point point) {
  const int corners = 2 * (mesh->outline.dimension - 1);
  double size = 0;
  for (int i = 0; i < corners; i++) {
    const Point ray = point_minus(input_face_corner(mesh, face, i), point);
    const Point next = point_minus(input_face_corner(mesh, face, (i + 1) % corners), point);
    size += point_norm(corners == 2 ? ray : point_cross(ray, next));
  }
  return size;
}

static bool covers(const InputMesh *mesh, int face, int other) {
  return fan_size(mesh, face, input_face_center(mesh, other)) <=
         1.001 * fan_size(mesh, face, input_face_center(mesh, face));
}

static bool is_loose(const InputMesh *mesh, int face) {
  return input_face(mesh, face)->partner == NO_FACE && input_face(mesh, face)->boundary < 0;
}

static bool refuse_loose_face(const InputMesh *mesh, int face, Error *error) {
  const InputFace *own = input_face(mesh, face);
  const char *name = own->label == NO_LABEL ? NULL : mesh->outline.labels[own->label].name;
  if (own->boundary == LABEL_PERIODIC)
    return input_face_refuse(mesh, face, error,
                             "it is on the periodic boundary '%s', but no periodic face matches "
                             "it by a translation",
                             name);
  if (name)
    return input_face_refuse(mesh, face, error,
                             "the boundary '%s' has no condition; give it one in [BOUNDARY]", name);
  for (int other = 0; other < 6 * mesh->outline.element_count;
       other = input_mesh_next_face(mesh, other)) {
    if (other / 6 != face / 6 && is_loose(mesh, other) &&
        (covers(mesh, face, other) || covers(mesh, other, face)))
      return input_face_refuse(mesh, face, error,
                               "it meets only a part of element %d's face, or the reverse; a "
                               "hanging node is not supported",
                               other / 6 + 1);
  }
  return input_face_refuse(mesh, face, error,
                           "it has no neighbor, and no boundary condition in the mesh file");
}

static bool refuse_unjoined(const InputMesh *mesh, int face, Error *error) {
  refuse_loose_face(mesh, face, error);
  if (mesh->dropped_translations)
    error_suffix(error, "; only the first %d translations between periodic boundaries were tried",
                 MOST_TRANSLATIONS);
  return false;
}

static void link_faces(const InputMesh *mesh, int face, int partner) {
  input_face(mesh, face)->partner = partner;
  input_face(mesh, partner)->partner = face;
}

static bool find_neighbor(const FaceSearch *search, int face, Error *error) {
  const InputMesh *mesh = search->mesh;
  int found[3] = {0};
  const int count = face_search_find(search, input_face_center(mesh, face),
                                     search->tolerances[face / 6], 3, found);
  if (count < 2) return true;
  const int other = found[found[0] == face];
  if (count > 2 || other / 6 == face / 6 || input_face(mesh, other)->partner != NO_FACE)
    return input_face_refuse(mesh, face, error, "elements overlap there, among them element %d",
                             other / 6 + 1);
  // A condition on one side of an inner face holds on both.
  if (is_loose(mesh, other))
    link_faces(mesh, face, other);
  else
    input_face(mesh, face)->boundary = input_face(mesh, other)->boundary;
  return true;
}

// Joins a loose face to the loose one that a translation carries it onto, if there is one. A mere
// guess counts only between periodic faces that fit.
static void find_image(const FaceSearch *search, int face, Point translation, bool guessed) {
  const InputMesh *mesh = search->mesh;
  int image = 0;
  if (!face_search_find(search, point_add(input_face_center(mesh, face), 1, translation),
                        search->tolerances[face / 6], 1, &image) ||
      image == face || !is_loose(mesh, image))
    return;
  if (!guessed ||
      (input_face(mesh, face)->boundary == LABEL_PERIODIC &&
       input_face(mesh, image)->boundary == LABEL_PERIODIC && find_turn(search, face, image) >= 0))
    link_faces(mesh, face, image);
}

typedef struct {
  int count;
  Point sum;
} LooseFaces;

// Periodic boundaries that the file does not link: two with as many faces may be each other's
// image.
static void guess_translations(InputMesh *mesh, LooseFaces *loose) {
  for (int face = 0; face < 6 * mesh->outline.element_count;
       face = input_mesh_next_face(mesh, face)) {
    if (!is_loose(mesh, face) || input_face(mesh, face)->boundary != LABEL_PERIODIC) continue;
    LooseFaces *own = &loose[input_face(mesh, face)->label];
    *own = (LooseFaces){own->count + 1, point_add(own->sum, 1, input_face_center(mesh, face))};
  }
  mesh->translation_count = 0;
  for (int a = 0; a < mesh->outline.label_count; a++)
    for (int b = 0; b < a && loose[a].count > 0; b++)
      if (loose[b].count == loose[a].count)
        input_mesh_add_translation(
            mesh, point_scaled(1.0 / loose[a].count, point_minus(loose[a].sum, loose[b].sum)));
}

static void find_images(const FaceSearch *search, bool guessed) {
  const InputMesh *mesh = search->mesh;
  for (int face = 0; face < 6 * mesh->outline.element_count;
       face = input_mesh_next_face(mesh, face))
    for (int i = 0; i < mesh->translation_count && is_loose(mesh, face); i++)
      find_image(search, face, mesh->translations[i], guessed);
}

// A condition overrides the file's periodic pairs.
static bool apply_conditions(const InputMesh *mesh, const int *boundaries, Error *error) {
  const int end = 6 * mesh->outline.element_count;
  for (int face = 0; face < end; face = input_mesh_next_face(mesh, face)) {
    InputFace *own = input_face(mesh, face);
    if (own->label != NO_LABEL) own->boundary = boundaries[own->label];
    if (own->boundary >= 0) own->partner = NO_FACE;
  }
  for (int face = 0; face < end; face = input_mesh_next_face(mesh, face)) {
    const int partner = input_face(mesh, face)->partner;
    if (partner != NO_FACE && (partner == face || input_face(mesh, partner)->partner != face))
      return input_face_refuse(mesh, face, error,
                               "this periodic face is unmatched: its partner on element %d does "
                               "not name it in return",
                               partner / 6 + 1);
  }
  return true;
}

// Each piece would have a pressure level of its own.
static bool check_connected(const InputMesh *mesh, int *parents, Error *error) {
  const int count = mesh->outline.element_count;
  union_find_init(count, parents);
  for (int face = 0; face < 6 * count; face = input_mesh_next_face(mesh, face)) {
    const int partner = input_face(mesh, face)->partner;
    if (partner > face) union_find_unite(parents, face / 6, partner / 6);
  }
  for (int element = 1; element < count; element++)
    if (union_find_root(parents, element) != 0)
      return error_set(
          error, ERROR_INPUT,
          "the mesh is in several pieces: no path of faces leads from element 1 to element %d",
          element + 1);
  return true;
}

static bool join(InputMesh *mesh, Pool *scratch, const int *boundaries, Error *error) {
  const int end = 6 * mesh->outline.element_count;
  LooseFaces *loose = pool_take(scratch, (size_t)mesh->outline.label_count, sizeof *loose);
  int *parents = pool_take(scratch, (size_t)mesh->outline.element_count, sizeof *parents);
  FaceSearch search;
  if (!face_search_init(&search, scratch, mesh, error) ||
      !apply_conditions(mesh, boundaries, error))
    return false;
  for (int face = 0; face < end; face = input_mesh_next_face(mesh, face))
    if (is_loose(mesh, face) && !find_neighbor(&search, face, error)) return false;
  find_images(&search, false);
  guess_translations(mesh, loose);
  find_images(&search, true);
  for (int face = 0; face < end; face = input_mesh_next_face(mesh, face)) {
    if (is_loose(mesh, face)) return refuse_unjoined(mesh, face, error);
    if (input_face(mesh, face)->partner > face && !check_pair(&search, face, error)) return false;
  }
  input_mesh_weld(&search);
  return check_connected(mesh, parents, error);
}

bool input_mesh_join(InputMesh *mesh, const int *boundaries, Error *error) {
  Pool scratch = {0};
  const bool joined = join(mesh, &scratch, boundaries, error);
  pool_free(&scratch);
  return joined;
}
