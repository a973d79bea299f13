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

void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *restrict field,
                 double *restrict values) {
  const int size = mesh->element_size;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  for (int c = 0; c < components; c++, field += mesh->node_count, values += size)
    for (int i = 0; i < size; i++) values[i] = field[nodes[i]];
}

void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components,
                      const double *restrict values, double *restrict field) {
  const int size = mesh->element_size;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  for (int c = 0; c < components; c++, field += mesh->node_count, values += size)
    for (int i = 0; i < size; i++) field[nodes[i]] += values[i];
}
