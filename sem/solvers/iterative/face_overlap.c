#include "sem/solvers/iterative/face_overlap.h"

#include "base/vector.h"
#include "sem/element/lattice.h"

static void list_side(Rims *rims, const Mesh *mesh, int side) {
  const int n = mesh->order + 1;
  for (int i = 0; i < mesh->side_size; i++) {
    const int node = mesh_side_point(mesh, side, i);
    const int behind = node + (side % 2 ? -1 : 1) * lattice_stride(n, side / 2);
    int pressure = 0;
    bool inner = true;
    for (int axis = mesh->dimension == 3 ? 2 : 1; axis >= 0; axis--) {
      const int index = behind / lattice_stride(n, axis) % n;
      inner &= index > 0 && index < mesh->order;
      pressure = pressure * (n - 2) + index - 1;
    }
    if (!inner) continue;
    rims->nodes[rims->count] = node;
    rims->pressures[rims->count++] = pressure;
  }
}

bool rims_init(Rims *rims, Pool *pool, const Mesh *mesh, Error *error) {
  const int on_side = lattice_stride(mesh->order - 1, mesh->dimension - 1);
  const size_t count = 2 * (size_t)mesh->dimension * on_side;
  *rims = (Rims){.element_count = mesh->element_count,
                 .on_side = on_side,
                 .nodes = pool_take(pool, count, sizeof(int)),
                 .pressures = pool_take(pool, count, sizeof(int)),
                 .sent = pool_doubles(pool, count * mesh->element_count),
                 .sums = pool_doubles(pool, count * mesh->element_count)};
  if (!pool_agree(pool, mesh->comm, error)) return false;
  for (int side = 0; side < 2 * mesh->dimension; side++) list_side(rims, mesh, side);
  return subset_init(&rims->faces, pool, mesh, rims->count, rims->nodes, error);
}

void rims_trade(const Rims *rims) {
  const size_t count = (size_t)rims->element_count * rims->count;
  vector_zero(rims->faces.count, rims->sums);
  for (size_t i = 0; i < count; i++) rims->sums[rims->faces.slots[i]] += rims->sent[i];
  halo_combine(rims->faces.halo, HALO_SUM, 1, rims->sums);
}
