#include "sem/space/subset.h"

// `places` holds one more than each node's slot, or zero.
static void number(Subset *subset, const Mesh *mesh, int point_count, const int *points,
                   LocalIndex *places, GlobalIndex *ids) {
  LocalIndex *slot = subset->slots;
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    for (int i = 0; i < point_count; i++) {
      const LocalIndex node = mesh_nodes_of(mesh, element)[points[i]];
      if (!places[node]) {
        ids[subset->count] = mesh->node_ids[node];
        places[node] = ++subset->count;
      }
      *slot++ = places[node] - 1;
    }
}

bool subset_init(Subset *subset, Pool *pool, const Mesh *mesh, int point_count, const int *points,
                 Error *error) {
  *subset = (Subset){
      .slots = pool_take(pool, (size_t)mesh->element_count * point_count, sizeof(LocalIndex))};
  Pool scratch = {0};
  LocalIndex *places = pool_take(&scratch, mesh->node_count, sizeof *places);
  LocalIndex *border = pool_take(&scratch, mesh->border_count, sizeof *border);
  GlobalIndex *ids = pool_take(&scratch, mesh->node_count, sizeof *ids);
  bool made = pool_agree(pool, mesh->comm, error) && pool_agree(&scratch, mesh->comm, error);
  if (made) {
    number(subset, mesh, point_count, points, places, ids);
    NodeSet set = {mesh, subset->count, 0, ids, border, 1};
    for (LocalIndex i = 0; i < mesh->border_count; i++)
      if (places[mesh->border_nodes[i]])
        border[set.border_count++] = places[mesh->border_nodes[i]] - 1;
    made = halo_create_for(pool, &set, &subset->halo, error);
  }
  pool_free(&scratch);
  return made;
}
