#include "sem/redistribution/share.h"

#include <stdlib.h>

#include "base/exchange.h"
#include "base/parallel.h"
#include "sem/mesh/input/mesh_unstructured.h"
#include "sem/mesh/input/node_numbering.h"

// What an element's holder tells the stand-in for its earlier rank.
typedef struct {
  int stand_in;
  SharedElement element;
  GlobalIndex id;
  GlobalIndex nodes[]; // on a box their earlier numbers, and otherwise their global ones
} Notice;

static Round round_in_order(MPI_Comm comm, int ranks, int number) {
  const int size = parallel_size(comm), rank = number * size + parallel_rank(comm);
  return (Round){number, (ranks - 1) / size + 1, rank < ranks ? rank : NO_RANK, ranks};
}

Round round_first(MPI_Comm comm, int ranks) {
  return round_in_order(comm, ranks, 0);
}

Round round_next(MPI_Comm comm, Round round) {
  return round_in_order(comm, round.ranks, round.number + 1);
}

static BoxGrid grid_of(const Share *share) {
  return share->mesh->input ? (BoxGrid){0}
                            : box_choose_grid(&share->mesh->block.box, share->round.ranks);
}

static bool find_owners(Share *share, Error *error) {
  const Mesh *mesh = share->mesh;
  share->owners = pool_take(&share->pool, mesh->element_count, sizeof *share->owners);
  share->first_faces = pool_take(&share->pool, mesh->element_count + 1, sizeof(LocalIndex));
  if (!pool_agree(&share->pool, mesh->comm, error)) return false;
  for (LocalIndex element = 0, face = 0; element < mesh->element_count; element++) {
    while (face < mesh->face_count && mesh->faces[face].element == element) face++;
    share->first_faces[element + 1] = face;
  }
  if (mesh->input)
    return mesh_unstructured_relocate(mesh, share->round.ranks, share->owners, error);
  const BoxGrid grid = grid_of(share);
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    share->owners[element] = mesh_box_relocate(mesh, grid, element, NULL);
  return true;
}

static bool find_stand_ins(Share *share, Error *error) {
  const Round round = share->round;
  MPI_Comm comm = share->mesh->comm;
  int *stand_ins = share->stand_ins = pool_take(&share->round_pool, round.ranks, sizeof(int));
  if (!pool_agree(&share->round_pool, comm, error)) return false;
  for (int rank = 0; rank < round.ranks; rank++)
    stand_ins[rank] = rank == round.rank ? parallel_rank(comm) : NO_RANK;
  MPI_Allreduce(MPI_IN_PLACE, stand_ins, round.ranks, MPI_INT, MPI_MAX, comm);
  return true;
}

static Notice *notice_at(const Records *notices, size_t index) {
  return (Notice *)((char *)notices->items + index * notices->size);
}

static bool exchange_notices(const Share *share, Pool *scratch, Records *notices, Error *error) {
  const Mesh *mesh = share->mesh;
  const BoxGrid grid = grid_of(share);
  const size_t size = sizeof(Notice) + mesh->element_size * sizeof(GlobalIndex);
  *notices = (Records){pool_take(scratch, mesh->element_count, size), 0, size};
  for (LocalIndex element = 0; notices->items && element < mesh->element_count; element++) {
    const int stand_in = share->stand_ins[share->owners[element]];
    if (stand_in == NO_RANK) continue;
    Notice *notice = notice_at(notices, notices->count++);
    const LocalIndex faces = share->first_faces[element + 1] - share->first_faces[element];
    notice->stand_in = stand_in;
    notice->element = (SharedElement){parallel_rank(mesh->comm), element, 0, faces};
    notice->id = mesh->element_ids[element];
    if (!mesh->input) mesh_box_relocate(mesh, grid, element, notice->nodes);
    for (int i = 0; mesh->input && i < mesh->element_size; i++)
      notice->nodes[i] = mesh->node_ids[mesh_nodes_of(mesh, element)[i]];
  }
  return exchange_records(mesh->comm, scratch, notices, error);
}

static int compare_notices(const void *a, const void *b) {
  const GlobalIndex first = ((const Notice *)a)->id, second = ((const Notice *)b)->id;
  return (first > second) - (first < second);
}

static bool assemble(Share *share, Pool *scratch, const Records *notices, Error *error) {
  const Mesh *mesh = share->mesh;
  const size_t size = mesh->element_size, count = notices->count * size;
  Pool *pool = &share->round_pool;
  share->element_ids = pool_take(pool, notices->count, sizeof *share->element_ids);
  share->elements = pool_take(pool, notices->count, sizeof *share->elements);
  share->element_nodes = pool_take(pool, count, sizeof *share->element_nodes);
  NodeNumbering numbering = node_numbering_create(scratch, mesh->input ? count : 0);
  if (!pool_agree(pool, mesh->comm, error) || !pool_agree(scratch, mesh->comm, error)) return false;
  qsort(notices->items, notices->count, notices->size, compare_notices);
  share->element_count = (LocalIndex)notices->count;
  share->node_count = share->face_count = 0;
  for (size_t element = 0; element < notices->count; element++) {
    const Notice *notice = notice_at(notices, element);
    share->element_ids[element] = notice->id;
    share->elements[element] = notice->element;
    share->elements[element].first_face = share->face_count;
    share->face_count += notice->element.face_count;
    for (size_t i = 0; i < size; i++) {
      const LocalIndex node = mesh->input ? node_numbering_touch(&numbering, notice->nodes[i])
                                          : (LocalIndex)notice->nodes[i];
      share->element_nodes[element * size + i] = node;
      if (node >= share->node_count) share->node_count = node + 1;
    }
  }
  return true;
}

bool share_begin_round(Share *share, const Mesh *mesh, Round round, Error *error) {
  const bool is_new = share->round.ranks != round.ranks;
  if (is_new) share_free(share);
  pool_free(&share->round_pool);
  share->mesh = mesh;
  share->round = round;
  Pool scratch = {0};
  Records notices;
  const bool begun = (!is_new || find_owners(share, error)) && find_stand_ins(share, error) &&
                     exchange_notices(share, &scratch, &notices, error) &&
                     assemble(share, &scratch, &notices, error);
  pool_free(&scratch);
  return begun;
}

void share_free(Share *share) {
  pool_free(&share->round_pool);
  pool_free(&share->pool);
  *share = (Share){0};
}
