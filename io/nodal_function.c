#include "io/nodal_function.h"

#include <xxhash.h>

#include "base/vector.h"

typedef struct {
  const Mesh *mesh;
  const double *field;
  size_t mask;
  LocalIndex *table; // open addressing by position: a node plus one, or zero
} NodalFunction;

// The slot of the node at a point, or the empty one where it would be. The point's coordinates are
// `stride` apart.
static LocalIndex *find_slot(const NodalFunction *function, const double *point, size_t stride) {
  const Mesh *mesh = function->mesh;
  double key[3] = {0};
  for (int axis = 0; axis < mesh->dimension; axis++) key[axis] = point[axis * stride];
  for (uint64_t hash = XXH3_64bits(key, sizeof key);; hash++) {
    LocalIndex *slot = &function->table[hash & function->mask];
    int axis = 0;
    while (*slot && axis < mesh->dimension &&
           mesh->positions[(size_t)axis * mesh->node_count + *slot - 1] == key[axis])
      axis++;
    if (!*slot || axis == mesh->dimension) return slot;
  }
}

static bool evaluate(void *context, double time, size_t count, const double *positions,
                     double *values, Error *error) {
  (void)time;
  const NodalFunction *function = context;
  const Mesh *mesh = function->mesh;
  // This also tells the two sides of a plate of no thickness apart.
  if (positions == mesh->positions && count == (size_t)mesh->node_count) {
    vector_copy(count * mesh->dimension, function->field, values);
    return true;
  }
  for (size_t i = 0; i < count; i++) {
    const LocalIndex node = *find_slot(function, positions + i, count) - 1;
    if (node < 0) return error_set(error, ERROR_RUN, "a stored field has values only at the nodes");
    for (int axis = 0; axis < mesh->dimension; axis++)
      values[axis * count + i] = function->field[(size_t)axis * mesh->node_count + node];
  }
  return true;
}

bool nodal_function_create(Pool *pool, const Mesh *mesh, const double *field,
                           VectorFunction *function, Error *error) {
  size_t slots = 2;
  while (slots < 2 * (size_t)mesh->node_count) slots *= 2;
  NodalFunction *nodal = pool_take(pool, 1, sizeof *nodal);
  LocalIndex *table = pool_take(pool, slots, sizeof *table);
  if (!nodal || !table) return pool_check(pool, error);
  *nodal = (NodalFunction){mesh, field, slots - 1, table};
  for (LocalIndex node = 0; node < mesh->node_count; node++)
    *find_slot(nodal, mesh->positions + node, (size_t)mesh->node_count) = node + 1;
  *function = (VectorFunction){evaluate, nodal, false};
  return true;
}
