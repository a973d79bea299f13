// Joining an input mesh's faces. Neighbors and periodic partners are both found by position, and
// must be shifted or turned copies of one another.
#include "sem/mesh/input/input_mesh_match.h"
#include "sem/mesh/input/input_mesh_pairs.h"
#include "sem/mesh/input/input_mesh_weld.h"
#include "sem/mesh/input/union_find.h"
#include "sem/mesh/mesh.h"

// The rotation from a face to its partner.
static Matrix rotation_of(const InputMesh *mesh, int face, const Motion *motions) {
  const InputFace *own = input_face(mesh, face), *other = input_face(mesh, own->partner);
  if (own->pair != NO_PAIR) return motions[own->pair].rotation;
  return other->pair != NO_PAIR ? matrix_transpose(motions[other->pair].rotation)
                                : matrix_identity();
}

static bool check_partner(const FaceSearch *search, int face, const Motion *motions, Error *error) {
  const InputMesh *mesh = search->mesh;
  InputFace *own = input_face(mesh, face);
  const int other = own->partner / 6 + 1;
  const FaceMatch match = faces_match(search, face, own->partner, rotation_of(mesh, face, motions));
  own->turn = match.turn;
  if (!match.opposite && faces_are_apart(search, face))
    return input_face_refuse(mesh, face, error,
                             "this periodic face does not match its partner on element %d; the "
                             "two must differ by a translation or a rotation",
                             other);
  if (match.turn < 0)
    return input_face_refuse(mesh, face, error,
                             "element %d has other corners there; the mesh must be conforming",
                             other);
  if (!match.opposite)
    return input_face_refuse(mesh, face, error,
                             "element %d lies on the same side of it, so one of the two is "
                             "inverted or they overlap",
                             other);
  return match.same_curve ||
         input_face_refuse(mesh, face, error,
                           "element %d gives it another curve, which leaves a gap", other);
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

static bool refuse_loose_face(const InputMesh *mesh, int face, Error *error) {
  const InputFace *own = input_face(mesh, face);
  const char *name = own->label == NO_LABEL ? NULL : mesh->outline.labels[own->label].name;
  if (own->boundary == LABEL_PERIODIC)
    return input_face_refuse(mesh, face, error,
                             "it is on the periodic boundary '%s', but no periodic face matches "
                             "it by a translation or a rotation",
                             name);
  if (name)
    return input_face_refuse(mesh, face, error,
                             "the boundary '%s' has no condition; give it one in [BOUNDARY]", name);
  for (int other = 0; other < 6 * mesh->outline.element_count;
       other = input_mesh_next_face(mesh, other)) {
    if (other / 6 != face / 6 && input_face_is_loose(mesh, other) &&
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
  if (input_face_is_loose(mesh, other))
    input_faces_link(mesh, face, other);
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
      image == face || !input_face_is_loose(mesh, image))
    return;
  if (!guessed || (input_face(mesh, face)->boundary == LABEL_PERIODIC &&
                   input_face(mesh, image)->boundary == LABEL_PERIODIC &&
                   faces_fit(search, face, image, matrix_identity())))
    input_faces_link(mesh, face, image);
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
    if (!input_face_is_loose(mesh, face) || input_face(mesh, face)->boundary != LABEL_PERIODIC)
      continue;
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
    for (int i = 0; i < mesh->translation_count && input_face_is_loose(mesh, face); i++)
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
    if (input_face_is_loose(mesh, face) && !find_neighbor(&search, face, error)) return false;
  find_images(&search, false);
  guess_translations(mesh, loose);
  find_images(&search, true);
  Motion motions[MOST_PAIRS];
  if (!input_mesh_find_pairs(mesh, &search, scratch, motions, error)) return false;
  for (int face = 0; face < end; face = input_mesh_next_face(mesh, face)) {
    if (input_face_is_loose(mesh, face)) return refuse_unjoined(mesh, face, error);
    if (input_face(mesh, face)->partner > face && !check_partner(&search, face, motions, error))
      return false;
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
