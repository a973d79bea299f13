#include "sem/mesh/input/input_mesh_deal.h"

#include "base/parallel.h"
#include "sem/mesh/input/input_mesh_partition.h"
#include "sem/mesh/input/union_find.h"

enum { DEAL_TAG = 2 };

// What rank 0 works out.
typedef struct {
  const InputMesh *mesh;
  int lattice_size;
  int *parts;        // [element]
  int *counts;       // [rank]
  int *first, *next; // [rank], [element]: a list of each rank's elements
  int *classes;      // [element][lattice_size]: each point's parent, and at last its class
  bool *shared;      // [class]
  DealtElement *hand;
} Dealer;

static void unite_face(Dealer *dealer, int face) {
  const InputFace *own = input_face(dealer->mesh, face);
  const int size = dealer->lattice_size;
  for (int i = 0; i < size / 4; i++) {
    const int here = lattice_side_point(4, face % 6, 0, i % 4, i / 4);
    const int there = lattice_side_point(4, own->partner % 6, own->turn, i % 4, i / 4);
    union_find_unite(dealer->classes, face / 6 * size + here, own->partner / 6 * size + there);
  }
}

static void find_classes(Dealer *dealer) {
  const InputMesh *mesh = dealer->mesh;
  const int size = dealer->lattice_size, points = mesh->outline.element_count * size;
  union_find_init(points, dealer->classes);
  for (int face = 0; face < 6 * mesh->outline.element_count;
       face = input_mesh_next_face(mesh, face))
    if (input_face(mesh, face)->partner > face) unite_face(dealer, face);
  for (int point = 0; point < points; point++) {
    const int root = dealer->classes[point] = union_find_root(dealer->classes, point);
    dealer->shared[root] |= dealer->parts[root / size] != dealer->parts[point / size];
  }
}

static bool prepare(Dealer *dealer, Pool *scratch, int ranks, Error *error) {
  const int elements = dealer->mesh->outline.element_count;
  const size_t points = (size_t)elements * dealer->lattice_size;
  dealer->parts = pool_take(scratch, (size_t)elements, sizeof(int));
  dealer->next = pool_take(scratch, (size_t)elements, sizeof(int));
  dealer->counts = pool_take(scratch, (size_t)ranks, sizeof(int));
  dealer->first = pool_take(scratch, (size_t)ranks, sizeof(int));
  dealer->classes = pool_take(scratch, points, sizeof(int));
  dealer->shared = pool_take(scratch, points, sizeof(bool));
  if (!pool_check(scratch, error) ||
      !input_mesh_partition(dealer->mesh, ranks, dealer->parts, error))
    return false;
  find_classes(dealer);
  int most = 0;
  for (int element = elements - 1; element >= 0; element--) {
    const int rank = dealer->parts[element];
    dealer->next[element] = dealer->first[rank];
    dealer->first[rank] = element;
    if (++dealer->counts[rank] > most && rank > 0) most = dealer->counts[rank];
  }
  dealer->hand = pool_take(scratch, (size_t)most, sizeof(DealtElement));
  return pool_check(scratch, error);
}

static void fill_hand(const Dealer *dealer, int rank, DealtElement *hand) {
  for (int i = 0, element = dealer->first[rank]; i < dealer->counts[rank]; i++) {
    hand[i] = (DealtElement){.number = element, .element = dealer->mesh->elements[element]};
    for (int point = 0; point < dealer->lattice_size; point++) {
      hand[i].classes[point] = dealer->classes[element * dealer->lattice_size + point];
      hand[i].shared |= (uint64_t)dealer->shared[hand[i].classes[point]] << point;
    }
    element = dealer->next[element];
  }
}

// One rank at a time, so that rank 0 needs no second copy of the mesh.
static void send_hands(const Dealer *dealer, MPI_Comm comm, int count, DealtElement *elements) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(DealtElement), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  if (dealer->counts) {
    for (int rank = 1; rank < parallel_size(comm); rank++) {
      fill_hand(dealer, rank, dealer->hand);
      MPI_Send(dealer->hand, dealer->counts[rank], type, rank, DEAL_TAG, comm);
    }
    fill_hand(dealer, 0, elements);
  } else {
    MPI_Recv(elements, count, type, 0, DEAL_TAG, comm, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&type);
}

bool input_mesh_deal(MPI_Comm comm, const InputMesh *mesh, Pool *pool, int *count,
                     DealtElement **elements, Error *error) {
  Pool scratch = {0};
  Dealer dealer = {.mesh = mesh, .lattice_size = mesh->outline.dimension == 3 ? 64 : 16};
  bool dealt = error_agree(
      comm, parallel_rank(comm) > 0 || prepare(&dealer, &scratch, parallel_size(comm), error),
      error);
  if (dealt) {
    MPI_Scatter(dealer.counts, 1, MPI_INT, count, 1, MPI_INT, 0, comm);
    *elements = pool_take(pool, (size_t)*count, sizeof **elements);
    dealt = pool_agree(pool, comm, error);
  }
  if (dealt) send_hands(&dealer, comm, *count, *elements);
  pool_free(&scratch);
  return dealt;
}
