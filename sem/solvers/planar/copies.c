#include "sem/solvers/planar/copies.h"

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/mesh/halo.h"

// The ranks that hold a node take turns, from the highest down, to add their copies to its count.
// `own` is used up, and `first` gets the count as this rank found it.
static void count_in_turns(const Space *space, int *own, int *first, int *counts, double *shared) {
  const Mesh *mesh = space->mesh;
  const int ticket = parallel_rank(mesh->comm) + 1;
  for (bool waits = true; mesh_max(mesh, waits) > 0;) {
    waits = false;
    for (LocalIndex node = 0; node < mesh->node_count; node++)
      shared[node] = own[node] ? ticket : 0;
    halo_combine(space->halo, HALO_MAX, 1, shared);
    for (LocalIndex node = 0; node < mesh->node_count; node++) {
      const bool turn = shared[node] == ticket;
      shared[node] = turn ? own[node] : 0;
      if (turn) first[node] = counts[node];
      if (turn) own[node] = 0;
      waits |= own[node] > 0;
    }
    halo_combine(space->halo, HALO_SUM, 1, shared);
    for (LocalIndex node = 0; node < mesh->node_count; node++) counts[node] += (int)shared[node];
  }
}

bool copies_init(Copies *self, Pool *pool, const Space *space, const Dissection *dissection,
                 Error *error) {
  const Mesh *mesh = space->mesh;
  const size_t size = mesh->element_size, points = size * mesh->element_count;
  *self = (Copies){pool_take(pool, mesh->node_count, sizeof(int)),
                   pool_take(pool, points, sizeof(int))};
  Pool scratch = {0};
  int *own = pool_take(&scratch, mesh->node_count, sizeof *own);
  int *next = pool_take(&scratch, mesh->node_count, sizeof *next);
  double *shared = pool_doubles(&scratch, mesh->node_count);
  const bool ready = pool_agree(pool, mesh->comm, error) && pool_agree(&scratch, mesh->comm, error);
  if (ready) {
    for (size_t point = 0; point < points; point++) own[mesh->element_nodes[point]]++;
    count_in_turns(space, own, next, self->counts, shared);
    for (size_t i = 0; i < points; i++) {
      const size_t point = dissection->elements[i / size] * size + i % size;
      self->numbers[point] = next[mesh->element_nodes[point]]++;
    }
  }
  pool_free(&scratch);
  return ready;
}

CopyMaps copy_maps_create(Pool *pool, const Boundary *boundary) {
  const Space *space = boundary->space;
  const size_t nodes = space->mesh->node_count, components = space->components;
  CopyMaps maps = {
      space, .entries = pool_doubles(pool, components * components * space->mesh->element_size)};
  for (size_t c = 0; c < components; c++) {
    if (!(maps.columns[c] = pool_doubles(pool, space->field_size))) break;
    vector_fill(nodes, 1, maps.columns[c] + c * nodes);
    boundary_mask(boundary, maps.columns[c]);
  }
  return maps;
}

void copy_maps_gather(const CopyMaps *maps, LocalIndex element) {
  const Mesh *mesh = maps->space->mesh;
  const int components = maps->space->components;
  for (int c = 0; c < components; c++)
    mesh_gather(mesh, element, components, maps->columns[c],
                maps->entries + c * components * mesh->element_size);
}
