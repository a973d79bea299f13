// METIS orders the sides between elements. Removing them in that order merges the elements.
#include "sem/solvers/planar/dissection.h"

#include <metis.h>

#include "sem/mesh/input/union_find.h"

enum { SIDES = 4, MOST_NEIGHBORS = 2 * (SIDES - 1), NONE = -1 };

// The sides that two of this rank's elements share.
typedef struct {
  idx_t count;
  LocalIndex (*elements)[2];  // [joint]
  idx_t (*of_element)[SIDES]; // or NONE
} Joints;

// The first clusters are the elements themselves.
typedef struct {
  LocalIndex count;
  LocalIndex (*halves)[2];
  int *sets;           // [element], for union-find
  LocalIndex *largest; // [element]: the cluster of the set whose root it is
} Clusters;

// A side is known by the lowest of its inner nodes. `met` is [node], and zeroed.
static void find_joints(const Mesh *mesh, LocalIndex *met, Joints *joints) {
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    for (int side = 0; side < SIDES; side++) {
      const LocalIndex *nodes = mesh_nodes_of(mesh, element);
      const LocalIndex first = nodes[mesh_side_point(mesh, side, 1)];
      const LocalIndex last = nodes[mesh_side_point(mesh, side, mesh->order - 1)];
      LocalIndex *earlier = &met[first < last ? first : last];
      const LocalIndex other = *earlier / SIDES - 1;
      joints->of_element[element][side] = NONE;
      if (*earlier && other != element) {
        joints->of_element[element][side] = joints->count;
        joints->of_element[other][*earlier % SIDES] = joints->count;
        joints->elements[joints->count][0] = other;
        joints->elements[joints->count++][1] = element;
      }
      *earlier = SIDES * (element + 1) + side;
    }
}

// The joints of an element are neighbors. METIS takes no loops and no double edges.
static void connect_joints(const Joints *joints, idx_t *starts, idx_t *neighbors) {
  for (idx_t joint = 0, end = 0; joint < joints->count; starts[++joint] = end)
    for (int i = 0; i < 2 * SIDES; i++) {
      const idx_t other = joints->of_element[joints->elements[joint][i / SIDES]][i % SIDES];
      bool skipped = other == NONE || other == joint;
      for (idx_t j = starts[joint]; j < end; j++) skipped |= neighbors[j] == other;
      if (!skipped) neighbors[end++] = other;
    }
}

static bool order_joints(Joints *joints, Pool *pool, idx_t *order, Error *error) {
  idx_t *starts = pool_take(pool, joints->count + 1, sizeof *starts);
  idx_t *neighbors = pool_take(pool, joints->count, MOST_NEIGHBORS * sizeof *neighbors);
  idx_t *inverse = pool_take(pool, joints->count, sizeof *inverse);
  if (!pool_check(pool, error)) return false;
  connect_joints(joints, starts, neighbors);
  for (idx_t joint = 0; joint < joints->count; joint++) order[joint] = joint;
  if (starts[joints->count] == 0) return true;
  idx_t options[METIS_NOPTIONS];
  METIS_SetDefaultOptions(options);
  options[METIS_OPTION_NSEPS] = 4; // every step pays for a long separator
  const int status = METIS_NodeND(&joints->count, starts, neighbors, NULL, options, order, inverse);
  return status == METIS_OK || error_set(error, ERROR_RUN, "METIS could not dissect the mesh%s",
                                         status == METIS_ERROR_MEMORY ? ": out of memory" : "");
}

static void merge(Clusters *clusters, LocalIndex first, LocalIndex second) {
  const int a = union_find_root(clusters->sets, first), b = union_find_root(clusters->sets, second);
  if (a == b) return;
  clusters->halves[clusters->count][0] = clusters->largest[a];
  clusters->halves[clusters->count][1] = clusters->largest[b];
  clusters->largest[a] = clusters->largest[b] = clusters->count++;
  union_find_unite(clusters->sets, a, b);
}

// Walks the tree from its root, and so writes it from its end. `stack` is [element].
static void flatten(const Clusters *clusters, LocalIndex *stack, Dissection *self) {
  const LocalIndex elements = self->mesh->element_count;
  stack[0] = clusters->count - 1;
  for (LocalIndex height = 1, at = elements - 1; height > 0;) {
    const LocalIndex cluster = stack[--height];
    if (cluster < elements) {
      self->elements[at--] = cluster;
      continue;
    }
    self->merges[at]++;
    for (int half = 0; half < 2; half++) stack[height++] = clusters->halves[cluster][half];
  }
}

static bool dissect(Dissection *self, Pool *scratch, Error *error) {
  const size_t elements = self->mesh->element_count;
  Joints joints = {0, pool_take(scratch, 2 * elements, sizeof *joints.elements),
                   pool_take(scratch, elements, sizeof *joints.of_element)};
  Clusters clusters = {0, pool_take(scratch, 2 * elements, sizeof *clusters.halves),
                       pool_take(scratch, elements, sizeof *clusters.sets),
                       pool_take(scratch, elements, sizeof *clusters.largest)};
  LocalIndex *met = pool_take(scratch, self->mesh->node_count, sizeof *met);
  LocalIndex *stack = pool_take(scratch, elements, sizeof *stack);
  idx_t *order = pool_take(scratch, 2 * elements, sizeof *order);
  if (!pool_check(scratch, error)) return false;
  find_joints(self->mesh, met, &joints);
  if (!order_joints(&joints, scratch, order, error)) return false;
  for (; clusters.count < self->mesh->element_count; clusters.count++)
    clusters.largest[clusters.count] = clusters.count;
  union_find_init(clusters.count, clusters.sets);
  for (idx_t i = 0; i < joints.count; i++)
    merge(&clusters, joints.elements[order[i]][0], joints.elements[order[i]][1]);
  // A rank's elements need not hang together.
  for (LocalIndex element = 1; element < self->mesh->element_count; element++)
    merge(&clusters, 0, element);
  flatten(&clusters, stack, self);
  return true;
}

bool dissection_init(Dissection *self, Pool *pool, const Mesh *mesh, Error *error) {
  *self = (Dissection){mesh, pool_take(pool, mesh->element_count, sizeof *self->elements),
                       pool_take(pool, mesh->element_count, sizeof *self->merges)};
  Pool scratch = {0};
  const bool dissected = pool_check(pool, error) && dissect(self, &scratch, error);
  pool_free(&scratch);
  return error_agree(mesh->comm, dissected, error);
}
