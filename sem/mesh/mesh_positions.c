// Where an element is: a box works that out, and any other mesh has it stored.
#include "base/vector.h"
#include "sem/element/lattice.h"
#include "sem/mesh/mesh.h"

// Exact at both ends, so that neighbors agree on their shared nodes.
double mesh_axis_position(const Mesh *mesh, int axis, int place, int node) {
  const double *edge = mesh->block.box.edges[axis] + place;
  if (node == 0 || node == mesh->order) return edge[node > 0];
  return edge[0] + (edge[1] - edge[0]) * (1 + mesh->lobatto[node]) / 2;
}

void mesh_element_widths(const Mesh *mesh, LocalIndex element, double widths[3]) {
  const BoxBlock *block = &mesh->block;
  int place[3];
  lattice_split(element, block->elements, place);
  for (int axis = 0; axis < 3 && axis < mesh->dimension; axis++) {
    const double *edge = block->box.edges[axis] + block->first_element[axis] + place[axis];
    widths[axis] = edge[1] - edge[0];
  }
}

static void find_box_positions(const Mesh *mesh, LocalIndex element, double *positions) {
  const int points = mesh->order + 1;
  int place[3], index[3];
  lattice_split(element, mesh->block.elements, place);
  for (int i = 0; i < mesh->element_size; i++) {
    lattice_split(i, (int[]){points, points, points}, index);
    for (int axis = 0; axis < 3 && axis < mesh->dimension; axis++)
      positions[axis * mesh->element_size + i] = mesh_axis_position(
          mesh, axis, mesh->block.first_element[axis] + place[axis], index[axis]);
  }
}

void mesh_element_positions(const Mesh *mesh, LocalIndex element, double *positions) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  if (mesh->element_positions)
    vector_copy(size, mesh->element_positions + element * size, positions);
  else
    find_box_positions(mesh, element, positions);
}
