#include "sem/mesh/input/input_mesh_extrude.h"

#include <strings.h>

static const Label ENDS[2] = {{"zmin", 0, false}, {"zmax", 0, false}};

bool input_mesh_plan_extrusion(InputMesh *mesh, Extrusion extrusion, Error *error) {
  InputOutline *outline = &mesh->outline;
  if (outline->dimension != 2) return error_set(error, ERROR_INPUT, "the mesh is 3D already");
  if (extrusion.layers > MOST_INPUT_ELEMENTS / outline->element_count)
    return error_set(error, ERROR_INPUT, "%d layers of %d elements are more than the limit of %d",
                     extrusion.layers, outline->element_count, MOST_INPUT_ELEMENTS);
  if (outline->label_count + 2 > MOST_LABELS)
    return error_set(error, ERROR_INPUT, "a mesh may have at most %d boundaries", MOST_LABELS);
  for (int i = 0; i < 2 * outline->label_count; i++)
    if (strcasecmp(outline->labels[i / 2].name, ENDS[i % 2].name) == 0)
      return error_set(error, ERROR_INPUT,
                       "the mesh has a boundary '%s', which is the name of a new face; rename it",
                       outline->labels[i / 2].name);
  for (int end = 0; end < 2; end++) outline->labels[outline->label_count++] = ENDS[end];
  outline->extrusion = extrusion;
  return true;
}

// Exact at both ends.
static double level(const Extrusion *extrusion, double layer) {
  const double share = layer / extrusion->layers;
  return (1 - share) * extrusion->ends[0] + share * extrusion->ends[1];
}

static Shape lift_shape(const Shape *flat, const Extrusion *extrusion, int layer) {
  Shape shape = {0};
  for (int k = 0; k < 3; k++)
    for (int point = 0; point < 9; point++) {
      shape.points[9 * k + point] = flat->points[point];
      shape.points[9 * k + point].x[2] = level(extrusion, layer + k / 2.0);
    }
  for (int edge = 0; edge < 8; edge++) shape.arcs[edge] = flat->arcs[edge % 4];
  return shape;
}

// The face below an element, or with `end` 1 the one above it.
static InputFace level_face(const InputMesh *plane, int element, int layer, int end) {
  const InputOutline *outline = &plane->outline;
  const int layers = outline->extrusion.layers, beyond = end ? layer + 1 : layer - 1;
  const bool outer = beyond < 0 || beyond == layers;
  InputFace face = {.label = outer ? input_end_label(outline, end) : NO_LABEL,
                    .partner = NO_FACE,
                    .boundary = outer ? plane->end_boundaries[end] : LABEL_UNSET,
                    .pair = NO_PAIR};
  if (face.boundary == LABEL_PERIODIC && end == 0) face.pair = plane->pairs.count;
  if (face.boundary < 0)
    face.partner = 6 * ((beyond + layers) % layers * outline->element_count + element) + 5 - end;
  return face;
}

// A side's turn holds as it is: in 2D it flips only the first of a face's two axes.
static void fill_layer(const InputMesh *plane, int layer, InputElement *elements) {
  const int count = plane->outline.element_count, first = layer * count;
  for (int element = 0; element < count; element++) {
    InputElement *solid = &elements[first + element];
    *solid = plane->elements[element];
    solid->shape = lift_shape(&plane->elements[element].shape, &plane->outline.extrusion, layer);
    for (int side = 0; side < 4; side++)
      if (solid->faces[side].partner != NO_FACE) solid->faces[side].partner += 6 * first;
    for (int end = 0; end < 2; end++)
      solid->faces[4 + end] = level_face(plane, element, layer, end);
  }
}

InputMesh *input_mesh_extrude(const InputMesh *plane, Pool *pool, Error *error) {
  const int layers = plane->outline.extrusion.layers, count = layers * plane->outline.element_count;
  InputMesh *solid = pool_take(pool, 1, sizeof *solid);
  InputElement *elements = plane->elements ? pool_take(pool, count, sizeof *elements) : NULL;
  if (!pool_check(pool, error) || !solid) return NULL;
  solid->outline = plane->outline;
  solid->outline.dimension = 3;
  solid->outline.element_count = count;
  solid->elements = elements;
  solid->pairs = (InputPairs){plane->pairs.count + 1, plane->pairs.turned};
  for (int layer = 0; elements && layer < layers; layer++) fill_layer(plane, layer, elements);
  return solid;
}
