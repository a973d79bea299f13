#include "sem/solvers/iterative/face_overlap.h"

#include "base/vector.h"
#include "sem/element/lattice.h"

static void list_side(FaceOverlap *overlap, const Mesh *mesh, int side) {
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
    overlap->nodes[overlap->count] = node;
    overlap->pressures[overlap->count++] = pressure;
  }
}

bool face_overlap_init(FaceOverlap *overlap, Pool *pool, const Mesh *mesh, Error *error) {
  const int on_side = lattice_stride(mesh->order - 1, mesh->dimension - 1);
  const size_t count = 2 * (size_t)mesh->dimension * on_side;
  *overlap = (FaceOverlap){.element_count = mesh->element_count,
                           .on_side = on_side,
                           .nodes = pool_take(pool, count, sizeof(int)),
                           .pressures = pool_take(pool, count, sizeof(int)),
                           .sent = pool_doubles(pool, count * mesh->element_count),
                           .sums = pool_doubles(pool, count * mesh->element_count)};
  if (!pool_agree(pool, mesh->comm, error)) return false;
  for (int side = 0; side < 2 * mesh->dimension; side++) list_side(overlap, mesh, side);
  return subset_init(&overlap->faces, pool, mesh, overlap->count, overlap->nodes, error);
}

void face_overlap_trade(const FaceOverlap *overlap) {
  const size_t count = (size_t)overlap->element_count * overlap->count;
  vector_zero(overlap->faces.count, overlap->sums);
  for (size_t i = 0; i < count; i++) overlap->sums[overlap->faces.slots[i]] += overlap->sent[i];
  halo_combine(overlap->faces.halo, HALO_SUM, 1, overlap->sums);
}
