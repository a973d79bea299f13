// A Gmsh file as a mesh: its cells of the highest dimension are the elements, and those of the
// next put their physical groups on the faces.
#include <stdio.h>
#include <string.h>

#include "io/mesh/gmsh_file.h"
#include "io/mesh/mesh_file.h"
#include "sem/mesh/input/input_mesh_search.h"

// The lattice point of each of Gmsh's nodes.
static const int QUADRILATERAL[9] = {0, 2, 8, 6, 1, 5, 7, 3, 4};
static const int HEXAHEDRON[27] = {0,  2,  8,  6,  18, 20, 26, 24, 1,  3,  9,  5,  11, 7,
                                   17, 15, 19, 21, 23, 25, 4,  10, 12, 14, 16, 22, 13};

static Point position_of(const GmshFile *file, const GmshCell *cell, int node) {
  return file->nodes[cell->nodes[node]].position;
}

// Gmsh orients a surface as it was drawn, so a sound 2D element may run clockwise.
static void turn_upright(Shape *shape) {
  Point *points = shape->points;
  if (point_cross(point_minus(points[5], points[3]), point_minus(points[7], points[1])).x[2] >= 0)
    return;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < j; i++) {
      const Point kept = points[i + 3 * j];
      points[i + 3 * j] = points[j + 3 * i];
      points[j + 3 * i] = kept;
    }
}

static void fill_shape(const GmshFile *file, const GmshCell *cell, Shape *shape) {
  uint32_t given = 0;
  for (int i = 0; i < cell->node_count; i++) {
    const int point = cell->dimension == 3 ? HEXAHEDRON[i] : QUADRILATERAL[i];
    shape->points[point] = position_of(file, cell, i);
    if (cell->dimension == 2) shape->points[point].x[2] = 0;
    given |= 1U << point;
  }
  shape_complete(shape, cell->dimension, given);
  if (cell->dimension == 2) turn_upright(shape);
}

static bool is_level(const GmshFile *file, const GmshCell *cell, double z) {
  const double width = point_distance(position_of(file, cell, 0), position_of(file, cell, 2));
  for (int i = 0; i < cell->node_count; i++)
    if (fabs(position_of(file, cell, i).x[2] - z) > 1e-6 * width) return false;
  return true;
}

// Version 2.2 has a cell once for each of its physical groups, one after another.
static bool is_repeated(const GmshFile *file, const GmshCell *cell) {
  return cell > file->cells && cell->node_count == cell[-1].node_count &&
         cell->groups[0] != cell[-1].groups[0] &&
         memcmp(cell->nodes, cell[-1].nodes, sizeof cell->nodes) == 0;
}

static bool take_elements(const GmshFile *file, Pool *pool, InputMesh *mesh, Error *error) {
  int64_t counts[4] = {0};
  for (const GmshCell *cell = file->cells; cell < file->cells + file->cell_count; cell++)
    counts[cell->dimension] += !is_repeated(file, cell);
  const int dimension = counts[3] ? 3 : 2;
  if (!counts[dimension])
    return error_set(error, ERROR_INPUT,
                     "it has no quadrilaterals or hexahedra; once there are physical groups, Gmsh "
                     "saves only their elements, so give the fluid one");
  if (!input_mesh_allocate(mesh, pool, dimension, counts[dimension], error)) return false;
  int element = 0;
  double z = 0;
  for (const GmshCell *cell = file->cells; cell < file->cells + file->cell_count; cell++) {
    if (cell->dimension != dimension || is_repeated(file, cell)) continue;
    if (element == 0) z = position_of(file, cell, 0).x[2];
    if (dimension == 2 && !is_level(file, cell, z))
      return error_set(error, ERROR_INPUT,
                       "element %d is not in the x-y plane; if the mesh is 3D, give its volume a "
                       "physical group, so that Gmsh saves it",
                       element + 1);
    fill_shape(file, cell, &mesh->elements[element++].shape);
  }
  return true;
}

static Label label_of(const GmshFile *file, int dimension, int group) {
  for (const GmshName *name = file->names; name && name < file->names + file->name_count; name++)
    if (name->dimension == dimension && name->label.id == group && name->label.name[0])
      return name->label;
  Label label = {.id = group};
  snprintf(label.name, sizeof label.name, "id%d", group);
  return label;
}

static bool label_faces(const GmshFile *file, const GmshCell *cell, const FaceSearch *search,
                        InputMesh *mesh, Error *error) {
  const int corners = 2 * cell->dimension;
  Point center = {{0}};
  for (int i = 0; i < corners; i++)
    center = point_add(center, 1.0 / corners, position_of(file, cell, i));
  if (cell->dimension == 1) center.x[2] = 0;
  const double width = point_distance(position_of(file, cell, 0), position_of(file, cell, 1));
  // A cell on no face bounds a part of the geometry that was not saved.
  int faces[2];
  const int count = face_search_find(search, center, 1e-4 * width, 2, faces);
  for (int g = 0; g < 2 && cell->groups[g]; g++) {
    const Label label = label_of(file, cell->dimension, cell->groups[g]);
    for (int i = 0; i < count; i++)
      if (!input_mesh_label(mesh, faces[i], &label, error)) return false;
  }
  return true;
}

static bool take_boundaries(const GmshFile *file, Pool *scratch, InputMesh *mesh, Error *error) {
  FaceSearch search;
  if (!face_search_init(&search, scratch, mesh, error)) return false;
  for (const GmshCell *cell = file->cells; cell < file->cells + file->cell_count; cell++)
    if (cell->dimension == mesh->outline.dimension - 1 &&
        !label_faces(file, cell, &search, mesh, error))
      return false;
  for (int64_t i = 0; i < file->link_count; i++) input_mesh_add_link(mesh, file->links[i]);
  return true;
}

bool mesh_gmsh_parse(Bytes *bytes, Pool *pool, InputMesh *mesh) {
  Pool scratch = {0};
  GmshFile file = {0};
  const bool read = gmsh_file_parse(bytes, &scratch, &file) &&
                    take_elements(&file, pool, mesh, bytes->error) &&
                    take_boundaries(&file, &scratch, mesh, bytes->error);
  pool_free(&scratch);
  return read;
}
