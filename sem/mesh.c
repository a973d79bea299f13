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

void mesh_reduce(const Mesh *mesh, void *values, int count, MPI_Datatype type, MPI_Op operation) {
  const int timer = profiler_enter(mesh->profiler, "MPI_Allreduce");
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, mesh->comm);
  profiler_leave(mesh->profiler, timer);
  profiler_count(mesh->profiler, "reduced values", count);
}

void mesh_sums(const Mesh *mesh, int count, double *values) {
  mesh_reduce(mesh, values, count, MPI_DOUBLE, MPI_SUM);
}

double mesh_sum(const Mesh *mesh, double value) {
  mesh_sums(mesh, 1, &value);
  return value;
}

double mesh_max(const Mesh *mesh, double value) {
  mesh_reduce(mesh, &value, 1, MPI_DOUBLE, MPI_MAX);
  return value;
}

int mesh_side_point(const Mesh *mesh, int side, int i) {
  const int points = mesh->order + 1, axis = side / 2;
  const int stride = axis == 0 ? 1 : axis == 1 ? points : points * points;
  return i % stride + (side % 2 * mesh->order + i / stride * points) * stride;
}

// Nodes that follow one another in an element mostly do so in a field too, and then move together.
enum { RUN = 4 };

static bool is_run(const LocalIndex *nodes) {
  return nodes[3] == nodes[0] + 3 && nodes[2] == nodes[0] + 2 && nodes[1] == nodes[0] + 1;
}

// An element's rows lie in more places than a processor can follow, so we ask for the next one's.
static const LocalIndex *next_nodes(const Mesh *mesh, LocalIndex element) {
  return mesh->element_nodes + (size_t)(element + 1) % mesh->element_count * mesh->element_size;
}

void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *restrict field,
                 double *restrict values) {
  const int size = mesh->element_size;
  const size_t count = mesh->node_count;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  const LocalIndex *next = next_nodes(mesh, element);
  int i = 0;
  for (; i + RUN <= size; i += RUN) {
    const bool run = is_run(nodes + i);
    for (int c = 0; c < components; c++) {
      const double *from = field + c * count;
      double *to = values + c * size + i;
      __builtin_prefetch(from + next[i + RUN - 1]);
      if (run)
        memcpy(to, from + nodes[i], RUN * sizeof *to);
      else
        for (int j = 0; j < RUN; j++) to[j] = from[nodes[i + j]];
    }
  }
  for (; i < size; i++)
    for (int c = 0; c < components; c++) values[c * size + i] = field[c * count + nodes[i]];
}

void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components,
                      const double *restrict values, double *restrict field) {
  const int size = mesh->element_size;
  const size_t count = mesh->node_count;
  const LocalIndex *nodes = mesh->element_nodes + (size_t)element * size;
  const LocalIndex *next = next_nodes(mesh, element);
  int i = 0;
  for (; i + RUN <= size; i += RUN) {
    const bool run = is_run(nodes + i);
    for (int c = 0; c < components; c++) {
      const double *from = values + c * size + i;
      double *to = field + c * count;
      __builtin_prefetch(to + next[i + RUN - 1]);
      if (run) {
        to += nodes[i];
#pragma omp simd
        for (int j = 0; j < RUN; j++) to[j] += from[j];
      } else {
        for (int j = 0; j < RUN; j++) to[nodes[i + j]] += from[j];
      }
    }
  }
  for (; i < size; i++)
    for (int c = 0; c < components; c++) field[c * count + nodes[i]] += values[c * size + i];
}
