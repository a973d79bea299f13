#include "sem/mesh/input/input_mesh.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool input_mesh_allocate(InputMesh *mesh, Pool *pool, int dimension, int64_t count, Error *error) {
  if (count > MOST_INPUT_ELEMENTS)
    return error_set(error, ERROR_INPUT, "it has %" PRId64 " elements, and the limit is %d", count,
                     MOST_INPUT_ELEMENTS);
  mesh->outline.dimension = dimension;
  mesh->outline.element_count = (int)count;
  mesh->elements = pool_take(pool, (size_t)count, sizeof *mesh->elements);
  if (!mesh->elements) return pool_check(pool, error);
  for (int face = 0; face < 6 * count; face++)
    *input_face(mesh, face) = (InputFace){NO_LABEL, NO_FACE, 0, LABEL_UNSET, NO_PAIR};
  return true;
}

bool input_mesh_label(InputMesh *mesh, int face, const Label *label, Error *error) {
  InputOutline *outline = &mesh->outline;
  int index = 0;
  while (index < outline->label_count && strcmp(outline->labels[index].name, label->name) != 0)
    index++;
  const int earlier = input_face(mesh, face)->label;
  if (earlier != NO_LABEL && earlier != index)
    return input_face_refuse(mesh, face, error, "it is on two boundaries, '%s' and '%s'",
                             outline->labels[earlier].name, label->name);
  if (index == MOST_LABELS)
    return error_set(error, ERROR_INPUT, "a mesh may have at most %d boundaries", MOST_LABELS);
  if (index == outline->label_count) outline->labels[outline->label_count++] = *label;
  input_face(mesh, face)->label = index;
  return true;
}

static bool comes_before(const Label *a, const Label *b) {
  return a->id != b->id ? a->id < b->id : strcmp(a->name, b->name) < 0;
}

void input_mesh_sort_labels(InputMesh *mesh) {
  const InputOutline unsorted = mesh->outline;
  int places[MOST_LABELS] = {0};
  for (int i = 0; i < unsorted.label_count; i++) {
    for (int j = 0; j < unsorted.label_count; j++)
      places[i] += comes_before(&unsorted.labels[j], &unsorted.labels[i]);
    mesh->outline.labels[places[i]] = unsorted.labels[i];
  }
  for (int face = 0; face < 6 * unsorted.element_count; face++)
    if (input_face(mesh, face)->label != NO_LABEL)
      input_face(mesh, face)->label = places[input_face(mesh, face)->label];
}

void input_mesh_add_translation(InputMesh *mesh, Point translation) {
  const double length = point_norm(translation);
  for (int i = 0; i < mesh->translation_count; i++)
    if (point_distance(mesh->translations[i], translation) <= 1e-9 * length) return;
  if (!(length > 0)) return;
  if (mesh->translation_count < MOST_TRANSLATIONS)
    mesh->translations[mesh->translation_count++] = translation;
  else
    mesh->dropped_translations = true;
}

// Of all matrices but zero, only a rotation is its own matrix of cofactors.
static bool is_rotation(int dimension, Matrix a) {
  return matrix_norm(a) > 1 && motion_same_rotation(a, matrix_cofactors(a)) &&
         (dimension == 3 || fabs(a.rows[2].x[2] - 1) < 1e-9);
}

void input_mesh_add_link(InputMesh *mesh, Motion motion) {
  if (!motion_turns(&motion)) {
    input_mesh_add_translation(mesh, motion.shift);
    return;
  }
  for (int i = 0; i < mesh->turned_link_count; i++)
    if (motion_same_rotation(mesh->turned_links[i].rotation, motion.rotation) &&
        point_distance(mesh->turned_links[i].shift, motion.shift) <=
            1e-9 * point_norm(motion.shift))
      return;
  if (is_rotation(mesh->outline.dimension, motion.rotation) &&
      mesh->turned_link_count < MOST_TURNED_LINKS)
    mesh->turned_links[mesh->turned_link_count++] = motion;
}

Point input_face_corner(const InputMesh *mesh, int face, int corner) {
  const int point = shape_corner(corner);
  return mesh->elements[face / 6]
      .shape.points[lattice_side_point(3, face % 6, 0, point % 3, point / 3)];
}

Point input_face_center(const InputMesh *mesh, int face) {
  const int corners = 2 * (mesh->outline.dimension - 1);
  Point center = {{0}};
  for (int i = 0; i < corners; i++)
    center = point_add(center, 1.0 / corners, input_face_corner(mesh, face, i));
  return center;
}

bool input_face_refuse(const InputMesh *mesh, int face, Error *error, const char *format, ...) {
  char cause[sizeof error->message / 2], z[32] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const Point center = input_face_center(mesh, face);
  if (mesh->outline.dimension == 3) snprintf(z, sizeof z, ", %g", center.x[2]);
  return error_set(error, ERROR_INPUT, "element %d, face at (%g, %g%s): %s", face / 6 + 1,
                   center.x[0], center.x[1], z, cause);
}
