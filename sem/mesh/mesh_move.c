// Moving a mesh's nodes, by a map or by a field.
#include <math.h>

#include "base/vector.h"
#include "sem/mesh/turns.h"

static const double SHIFT_TOLERANCE = 1e-6; // of an element's size

// From a node to a periodic twin of it, before the map and after.
typedef struct {
  Point before, after;
} Shift;

typedef struct {
  Pool *pool;
  int64_t count, capacity;
  Shift *items;
} Shifts;

// Check the pool after.
static void add_shift(Shifts *known, Shift shift) {
  if (known->count == known->capacity) {
    Shift *items =
        pool_grow(known->pool, known->items, sizeof shift, &known->capacity, known->count);
    if (!items) return;
    known->items = items;
  }
  known->items[known->count++] = shift;
}

static double diagonal(const Mesh *mesh, const double *positions) {
  double length = 0;
  for (int axis = 0; axis < mesh->dimension; axis++, positions += mesh->element_size)
    length = hypot(length, positions[mesh->element_size - 1] - positions[0]);
  return length;
}

// Shifts that were equal must still be.
static bool keeps_shifts(const Mesh *mesh, LocalIndex element, const double *before,
                         const double *after, const double *moved_nodes, Shifts *known) {
  const int size = mesh->element_size;
  const double same = 1e-3 * diagonal(mesh, before), kept = SHIFT_TOLERANCE * diagonal(mesh, after);
  for (int i = 0; i < size; i++) {
    Shift shift = {0};
    for (int axis = 0; axis < mesh->dimension; axis++) {
      const LocalIndex at = axis * mesh->node_count + mesh_nodes_of(mesh, element)[i];
      shift.before.x[axis] = before[axis * size + i] - mesh->positions[at];
      shift.after.x[axis] = after[axis * size + i] - moved_nodes[at];
    }
    if (point_norm(shift.before) <= same) continue;
    int64_t match = 0;
    while (match < known->count && point_distance(known->items[match].before, shift.before) > same)
      match++;
    if (match == known->count)
      add_shift(known, shift);
    else if (point_distance(known->items[match].after, shift.after) > kept)
      return false;
  }
  return true;
}

// Also finds whether the periodic pairs need a new look, because they turn or a shift has changed.
static bool evaluate_map(Mesh *mesh, const VectorFunction *map, Pool *scratch, double *nodes,
                         double *moved, bool *changed, Error *error) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  double *before = nodes + (size_t)mesh->dimension * mesh->node_count;
  if (!map->evaluate) return error_set(error, ERROR_INPUT, "the map is zero everywhere");
  if (!map->evaluate(map->context, 0, mesh->node_count, mesh->positions, nodes, error))
    return false;
  Shifts known = {.pool = scratch};
  for (LocalIndex element = 0; element < mesh->element_count; element++, moved += size) {
    mesh_element_positions(mesh, element, before);
    if (!map->evaluate(map->context, 0, mesh->element_size, before, moved, error)) return false;
    *changed =
        *changed || mesh->turns || !keeps_shifts(mesh, element, before, moved, nodes, &known);
    if (*changed && mesh->pair_count == 0) return turns_refuse(mesh, element, error);
  }
  return pool_check(scratch, error);
}

// Where the elements' positions are to be kept. Check the mesh's pool after.
static double *room_for_points(Mesh *mesh) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size * mesh->element_count;
  return mesh->element_positions ? mesh->element_positions : pool_doubles(&mesh->pool, size);
}

bool mesh_move(Mesh *mesh, const VectorFunction *map, Error *error) {
  const size_t nodal = (size_t)mesh->dimension * mesh->node_count;
  Pool scratch = {0};
  double *moved = room_for_points(mesh);
  double *nodes = pool_doubles(&scratch, nodal + (size_t)mesh->dimension * mesh->element_size);
  bool changed = false;
  const bool mapped =
      pool_agree(&mesh->pool, mesh->comm, error) && pool_agree(&scratch, mesh->comm, error) &&
      error_agree(mesh->comm, evaluate_map(mesh, map, &scratch, nodes, moved, &changed, error),
                  error);
  if (mapped) {
    mesh->element_positions = moved;
    vector_copy(nodal, nodes, mesh->positions);
  }
  pool_free(&scratch);
  return mapped && (mesh_max(mesh, changed) == 0 || turns_find(mesh, true, error));
}

// A field is periodic as the mesh is, so the pairs keep their motions.
bool mesh_displace(Mesh *mesh, const double *displacement, Error *error) {
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  Pool scratch = {0};
  double *moved = room_for_points(mesh), *own = pool_doubles(&scratch, 2 * size);
  const bool ready =
      pool_agree(&mesh->pool, mesh->comm, error) && pool_agree(&scratch, mesh->comm, error);
  for (LocalIndex element = 0; ready && element < mesh->element_count; element++) {
    mesh_element_positions(mesh, element, own);
    mesh_gather(mesh, element, mesh->dimension, displacement, own + size);
    vector_add(size, 1, own + size, own);
    vector_copy(size, own, moved + element * size);
  }
  pool_free(&scratch);
  if (!ready) return false;
  mesh->element_positions = moved;
  vector_add((size_t)mesh->dimension * mesh->node_count, 1, displacement, mesh->positions);
  return true;
}
