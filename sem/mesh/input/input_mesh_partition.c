#include "sem/mesh/input/input_mesh_partition.h"

#include <metis.h>

// With fewer elements a part, METIS leaves parts empty, and says so on standard output.
enum { FEWEST_FOR_METIS = 4 };

// Elements that share a face are neighbors. METIS takes no loops and no double edges.
static void build_graph(const InputMesh *mesh, idx_t *starts, idx_t *neighbors) {
  idx_t count = 0;
  for (int element = 0; element < mesh->outline.element_count; element++) {
    for (int side = 0; side < 2 * mesh->outline.dimension; side++) {
      const int partner = mesh->elements[element].faces[side].partner;
      bool is_new = partner != NO_FACE && partner / 6 != element;
      for (idx_t i = starts[element]; i < count; i++) is_new &= neighbors[i] != partner / 6;
      if (is_new) neighbors[count++] = partner / 6;
    }
    starts[element + 1] = count;
  }
}

// Recursive bisection balances better than the k-way method, and every step waits for the busiest
// rank. Leaves `parts` alone if a part comes out empty.
static bool bisect(const InputMesh *mesh, Pool *scratch, idx_t part_count, int *parts,
                   Error *error) {
  idx_t elements = mesh->outline.element_count, constraints = 1, cut = 0;
  idx_t *starts = pool_take(scratch, (size_t)elements + 1, sizeof *starts);
  idx_t *neighbors = pool_take(scratch, 6 * (size_t)elements, sizeof *neighbors);
  idx_t *found = pool_take(scratch, (size_t)elements, sizeof *found);
  int *sizes = pool_take(scratch, (size_t)part_count, sizeof *sizes);
  if (!pool_check(scratch, error)) return false;
  build_graph(mesh, starts, neighbors);
  const int status =
      METIS_PartGraphRecursive(&elements, &constraints, starts, neighbors, NULL, NULL, NULL,
                               &part_count, NULL, NULL, NULL, &cut, found);
  if (status != METIS_OK)
    return error_set(error, ERROR_RUN, "METIS could not divide the mesh%s",
                     status == METIS_ERROR_MEMORY ? ": out of memory" : "");
  int used = 0;
  for (int element = 0; element < elements; element++) used += sizes[found[element]]++ == 0;
  for (int element = 0; used == part_count && element < elements; element++)
    parts[element] = (int)found[element];
  return true;
}

bool input_mesh_partition(const InputMesh *mesh, int part_count, int *parts, Error *error) {
  const int elements = mesh->outline.element_count;
  for (int element = 0; element < elements; element++)
    parts[element] = (int)((int64_t)element * part_count / elements);
  if (part_count == 1 || elements / part_count < FEWEST_FOR_METIS) return true;
  Pool scratch = {0};
  const bool divided = bisect(mesh, &scratch, part_count, parts, error);
  pool_free(&scratch);
  return divided;
}
