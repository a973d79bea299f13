// Moving values between a field and an element.
#include <string.h>

#include "sem/mesh/turns.h"

// Nodes that follow one another in an element mostly do so in a field too, and then move together.
enum { RUN = 4 };

static bool is_run(const LocalIndex *nodes) {
  return nodes[3] == nodes[0] + 3 && nodes[2] == nodes[0] + 2 && nodes[1] == nodes[0] + 1;
}

// An element's rows lie in more places than a processor can follow, so we ask for the next one's.
static const LocalIndex *next_nodes(const Mesh *mesh, LocalIndex element) {
  return mesh_nodes_of(mesh, (element + 1) % mesh->element_count);
}

void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *restrict field,
                 double *restrict values) {
  const int size = mesh->element_size;
  const size_t count = mesh->node_count;
  const LocalIndex *nodes = mesh_nodes_of(mesh, element), *next = next_nodes(mesh, element);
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
  if (mesh->turns && components >= mesh->dimension) turns_to_element(mesh, element, values);
}

void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components,
                      const double *restrict values, double *restrict field) {
  const int size = mesh->element_size;
  const size_t count = mesh->node_count;
  const LocalIndex *nodes = mesh_nodes_of(mesh, element), *next = next_nodes(mesh, element);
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
  if (mesh->turns && components >= mesh->dimension) turns_amend_sum(mesh, element, values, field);
}
