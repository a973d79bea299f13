// Moving a mesh's nodes by a map.
#include "sem/mesh.h"

static bool evaluate_map(Mesh *mesh, const VectorFunction *map, double *before, double *moved,
                         Error *error) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  if (!map->evaluate) return error_set(error, ERROR_INPUT, "the map is zero everywhere");
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_element_positions(mesh, element, before);
    if (!map->evaluate(map->context, 0, mesh->element_size, before, moved + element * size, error))
      return false;
  }
  return map->evaluate(map->context, 0, mesh->node_count, mesh->positions, before, error);
}

bool mesh_move(Mesh *mesh, const VectorFunction *map, Error *error) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  double *moved = pool_doubles(&mesh->pool, size * mesh->element_count);
  double *nodes = pool_doubles(&mesh->pool, size + (size_t)mesh->dimension * mesh->node_count);
  if (!pool_agree(&mesh->pool, mesh->comm, error) ||
      !error_agree(mesh->comm, evaluate_map(mesh, map, nodes, moved, error), error))
    return false;
  mesh->element_positions = moved;
  mesh->positions = nodes;
  return true;
}
