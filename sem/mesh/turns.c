#include "sem/mesh/turns.h"

TurnedCopies turns_copies(const Mesh *mesh, LocalIndex element) {
  if (!turns_reach(mesh, element)) return (TurnedCopies){0};
  const Turns *turns = mesh->turns;
  return (TurnedCopies){turns->copies + turns->starts[element],
                        turns->copies + turns->starts[element + 1]};
}

void turns_rotate(const Mesh *mesh, const TurnedCopy *copy, bool back, double *first,
                  size_t stride) {
  const Point vector = point_load(mesh->dimension, first, stride);
  point_store(mesh->dimension,
              back ? matrix_apply_transpose(&copy->rotation, vector)
                   : matrix_apply(&copy->rotation, vector),
              first, stride);
}

static void rotate(const Mesh *mesh, LocalIndex element, bool back, double *vectors) {
  const TurnedCopies copies = turns_copies(mesh, element);
  for (const TurnedCopy *copy = copies.first; copy != copies.end; copy++)
    turns_rotate(mesh, copy, back, vectors + copy->point, mesh->element_size);
}

void turns_to_element(const Mesh *mesh, LocalIndex element, double *vectors) {
  rotate(mesh, element, false, vectors);
}

void turns_to_nodes(const Mesh *mesh, LocalIndex element, double *vectors) {
  rotate(mesh, element, true, vectors);
}

void turns_amend_sum(const Mesh *mesh, LocalIndex element, const double *vectors, double *field) {
  const TurnedCopies copies = turns_copies(mesh, element);
  for (const TurnedCopy *copy = copies.first; copy != copies.end; copy++) {
    const Point added = point_load(mesh->dimension, vectors + copy->point, mesh->element_size);
    const Point change = point_minus(matrix_apply_transpose(&copy->rotation, added), added);
    double *first = field + mesh_nodes_of(mesh, element)[copy->point];
    const Point sum = point_load(mesh->dimension, first, mesh->node_count);
    point_store(mesh->dimension, point_add(sum, 1, change), first, mesh->node_count);
  }
}

Point turns_point_to_node(const Mesh *mesh, LocalIndex element, int point, Point vector) {
  const TurnedCopies copies = turns_copies(mesh, element);
  for (const TurnedCopy *copy = copies.first; copy != copies.end; copy++)
    if (copy->point == point) return matrix_apply_transpose(&copy->rotation, vector);
  return vector;
}
