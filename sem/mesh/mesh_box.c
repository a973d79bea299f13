// The constructor of a Mesh from a box. Each rank numbers its own block by index arithmetic.
#include "base/parallel.h"
#include "sem/element/lattice.h"
#include "sem/mesh/mesh.h"

// The nodes along an axis of the whole box.
static GlobalIndex axis_nodes(const Mesh *mesh, int axis) {
  const Box *box = &mesh->block.box;
  if (axis >= mesh->dimension) return 1;
  return (GlobalIndex)box->elements[axis] * mesh->order + !box->periodic[axis];
}

// Fills in the rest of a block from its box, grid and position.
static void size_block(const Mesh *mesh, BoxBlock *block) {
  for (int axis = 0; axis < 3; axis++) {
    const int count = block->box.elements[axis], ranks = block->grid.ranks[axis];
    block->first_element[axis] = (int)parallel_share_start(count, ranks, block->position[axis]);
    block->elements[axis] = (int)parallel_share_start(count, ranks, block->position[axis] + 1) -
                            block->first_element[axis];
    block->nodes[axis] = (int)(ranks == 1 ? axis_nodes(mesh, axis)
                                          : (int64_t)block->elements[axis] * mesh->order + 1);
  }
}

static bool place_block(Mesh *mesh, Error *error) {
  BoxBlock *block = &mesh->block;
  block->grid = box_choose_grid(&block->box, parallel_size(mesh->comm));
  lattice_split(parallel_rank(mesh->comm), block->grid.ranks, block->position);
  size_block(mesh, block);
  const int *own = block->elements;
  if (!mesh_check_size(mesh, (double)own[0] * own[1] * own[2], error)) return false;
  mesh->total_elements = mesh->element_count = mesh->node_count = 1;
  for (int axis = 0; axis < 3; axis++) {
    mesh->total_elements *= block->box.elements[axis];
    mesh->element_count *= block->elements[axis];
    mesh->node_count *= block->nodes[axis];
  }
  return true;
}

// Of a point of the element at this place in the block.
static LocalIndex node_in_block(const Mesh *mesh, const BoxBlock *block, const int place[3],
                                int point) {
  const int points = mesh->order + 1;
  int index[3];
  lattice_split(point, (int[]){points, points, points}, index);
  LocalIndex node = 0;
  for (int axis = 2; axis >= 0; axis--)
    node =
        node * block->nodes[axis] + (place[axis] * mesh->order + index[axis]) % block->nodes[axis];
  return node;
}

int mesh_box_relocate(const Mesh *mesh, BoxGrid grid, LocalIndex element, GlobalIndex *nodes) {
  BoxBlock other = {mesh->block.box, .grid = grid};
  int place[3], rank = 0;
  lattice_split(element, mesh->block.elements, place);
  for (int axis = 2; axis >= 0; axis--) {
    const int count = other.box.elements[axis], ranks = grid.ranks[axis];
    int *position = &other.position[axis];
    place[axis] += mesh->block.first_element[axis];
    while (parallel_share_start(count, ranks, *position + 1) <= place[axis]) ++*position;
    place[axis] -= (int)parallel_share_start(count, ranks, *position);
    rank = rank * ranks + *position;
  }
  size_block(mesh, &other);
  for (int i = 0; nodes && i < mesh->element_size; i++)
    nodes[i] = node_in_block(mesh, &other, place, i);
  return rank;
}

static void number_nodes(Mesh *mesh) {
  const BoxBlock *block = &mesh->block;
  for (LocalIndex node = 0; node < mesh->node_count; node++) {
    int index[3];
    lattice_split(node, block->nodes, index);
    bool on_border = false;
    for (int axis = mesh->dimension - 1; axis >= 0; axis--) {
      const GlobalIndex along =
          ((GlobalIndex)block->first_element[axis] * mesh->order + index[axis]) %
          axis_nodes(mesh, axis);
      mesh->node_ids[node] = mesh->node_ids[node] * axis_nodes(mesh, axis) + along;
      mesh->positions[(size_t)axis * mesh->node_count + node] =
          mesh_axis_position(mesh, axis, (int)(along / mesh->order), (int)(along % mesh->order));
      on_border |= block->grid.ranks[axis] > 1 && index[axis] % (block->nodes[axis] - 1) == 0;
    }
    if (on_border) mesh->border_nodes[mesh->border_count++] = node;
  }
}

static void number_element(Mesh *mesh, LocalIndex element) {
  const BoxBlock *block = &mesh->block;
  int place[3];
  lattice_split(element, block->elements, place);
  for (int axis = 2; axis >= 0; axis--)
    mesh->element_ids[element] = mesh->element_ids[element] * block->box.elements[axis] +
                                 block->first_element[axis] + place[axis];

  LocalIndex *nodes = mesh->element_nodes + (size_t)element * mesh->element_size;
  for (int i = 0; i < mesh->element_size; i++) nodes[i] = node_in_block(mesh, block, place, i);

  for (int side = 0; side < 2 * mesh->dimension; side++) {
    const int axis = side / 2, end = side % 2 * (block->box.elements[axis] - 1);
    if (block->first_element[axis] + place[axis] != end) continue;
    if (!block->box.periodic[axis])
      mesh->faces[mesh->face_count++] = (BoundaryFace){element, side, side};
    else if (side % 2 == 0)
      mesh->periodic_faces[mesh->periodic_count++] = (PeriodicFace){element, side, axis};
  }
}

static bool allocate(Mesh *mesh, Error *error) {
  const BoxBlock *block = &mesh->block;
  size_t faces = 0, border = 0;
  for (int axis = 0; axis < mesh->dimension; axis++) {
    faces += 2 * (mesh->element_count / block->elements[axis]);
    border += 2 * (mesh->node_count / block->nodes[axis]);
  }
  Pool *pool = &mesh->pool;
  const size_t elements = mesh->element_count, nodes = mesh->node_count;
  mesh->element_ids = pool_take(pool, elements, sizeof(GlobalIndex));
  mesh->element_nodes = pool_take(pool, elements * mesh->element_size, sizeof(LocalIndex));
  mesh->node_ids = pool_take(pool, nodes, sizeof(GlobalIndex));
  mesh->positions = pool_doubles(pool, nodes * mesh->dimension);
  mesh->border_nodes = pool_take(pool, border, sizeof(LocalIndex));
  mesh->faces = pool_take(pool, faces, sizeof(BoundaryFace));
  mesh->periodic_faces = pool_take(pool, faces / 2, sizeof(PeriodicFace));
  return pool_check(pool, error);
}

bool mesh_create_box(MPI_Comm comm, const Box *box, int order, Mesh **created, Error *error) {
  Mesh *mesh = *created = mesh_begin(comm, box->dimension, order, error);
  if (!mesh) return false;
  mesh->block.box = *box;
  mesh->pair_count = box->dimension; // one for each axis, which is empty unless that is periodic
  if (!error_agree(comm, place_block(mesh, error) && allocate(mesh, error), error)) {
    mesh_destroy(created);
    return false;
  }
  number_nodes(mesh);
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    number_element(mesh, element);
  return true;
}
