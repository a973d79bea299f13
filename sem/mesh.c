#include "sem/mesh.h"

#include <string.h>

#include "base/vector.h"
#include "sem/polynomial.h"

Mesh *mesh_begin(MPI_Comm comm, int dimension, int order, Error *error) {
  Mesh *mesh = pool_create_owner(comm, sizeof *mesh, error);
  if (!mesh) return NULL;
  mesh->comm = comm;
  mesh->dimension = dimension;
  mesh->order = order;
  mesh->element_size = (order + 1) * (order + 1) * (dimension == 3 ? order + 1 : 1);
  const Rule lobatto = rule_lobatto(order + 1);
  memcpy(mesh->lobatto, lobatto.points, (order + 1) * sizeof(double));
  return mesh;
}

void mesh_destroy(Mesh **mesh) {
  if (*mesh) pool_free(&(*mesh)->pool);
  *mesh = NULL;
}

void mesh_element_positions(const Mesh *mesh, LocalIndex element, double *positions) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  if (mesh->element_positions)
    vector_copy(size, mesh->element_positions + element * size, positions);
  else
    mesh_box_positions(mesh, element, positions);
}

int mesh_side_point(const Mesh *mesh, int side, int i) {
  const int points = mesh->order + 1, axis = side / 2;
  const int stride = axis == 0 ? 1 : axis == 1 ? points : points * points;
  return i % stride + (side % 2 * mesh->order + i / stride * points) * stride;
}

// An element's rows lie in more places than a processor can follow, so we ask for the next one's.
static void prefetch_next(const Mesh *mesh, LocalIndex element, const double *field) {
  enum { CACHE_LINE = 8 };
  if (element + 1 == mesh->element_count) return;
  const LocalIndex *next = mesh->element_nodes + (size_t)(element + 1) * mesh->element_size;
  for (int i = CACHE_LINE - 1; i < mesh->element_size; i += CACHE_LINE)
    __builtin_prefetch(field + next[i], 0, 2);
}

void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *restrict field,
                 double *restrict values) {
  const int size = mesh->element_size;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  for (int c = 0; c < components; c++, field += mesh->node_count, values += size) {
    for (int i = 0; i < size; i++) values[i] = field[nodes[i]];
    prefetch_next(mesh, element, field);
  }
}

void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components,
                      const double *restrict values, double *restrict field) {
  const int size = mesh->element_size;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  for (int c = 0; c < components; c++, field += mesh->node_count, values += size) {
    for (int i = 0; i < size; i++) field[nodes[i]] += values[i];
    prefetch_next(mesh, element, field);
  }
}
