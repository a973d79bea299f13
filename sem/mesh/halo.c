#include "sem/mesh/halo.h"

#include <math.h>
#include <stdlib.h>

#include "base/exchange.h"
#include "base/parallel.h"

enum { HALO_TAG = 1 };
// Node numbers may all be multiples of a power of two, as the number of ranks often is.
enum { MIXING_PRIME = 1000003 };

// A rank that shares nodes with this one, which is listed too. Both sort them by global number.
typedef struct {
  int rank;
  LocalIndex count;
  LocalIndex *nodes;
  double *sent, *received;
} Sharer;

struct Halo {
  const Mesh *mesh;
  LocalIndex node_count;
  int most_components; // that the buffers hold
  int sharer_count;
  Sharer *sharers; // by increasing rank
  Sharer *self;    // holds every shared node
  MPI_Request *requests;
};

// That `rank` holds node `id`, which the record's final reader calls `node`.
typedef struct {
  int destination;
  int rank;
  GlobalIndex id;
  LocalIndex node;
} Copy;

static int compare(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int by_id(const void *first, const void *second) {
  return compare(((const Copy *)first)->id, ((const Copy *)second)->id);
}

static int by_rank_then_id(const void *first, const void *second) {
  const int order = compare(((const Copy *)first)->rank, ((const Copy *)second)->rank);
  return order ? order : by_id(first, second);
}

// Tells each holder of a shared node of all its holders. With NULL replies, only counts them.
static size_t introduce(const Records *met, Copy *replies) {
  const Copy *copies = met->items;
  size_t count = 0;
  for (size_t start = 0, end = 0; start < met->count; start = end) {
    while (end < met->count && copies[end].id == copies[start].id) end++;
    for (size_t to = start; to < end && end - start > 1; to++)
      for (size_t of = start; of < end; of++, count++)
        if (replies)
          replies[count] = (Copy){copies[to].rank, copies[of].rank, copies[to].id, copies[to].node};
  }
  return count;
}

// The copies of a node meet on a rank that its number picks.
static bool find_copies(Pool *pool, const NodeSet *set, Records *found, Error *error) {
  const int rank = parallel_rank(set->mesh->comm), ranks = parallel_size(set->mesh->comm);
  Copy *mine = pool_take(pool, set->border_count, sizeof *mine);
  for (LocalIndex i = 0; mine && i < set->border_count; i++) {
    const LocalIndex node = set->border[i];
    mine[i] = (Copy){(int)(set->ids[node] % MIXING_PRIME % ranks), rank, set->ids[node], node};
  }
  Records met = {mine, set->border_count, sizeof *mine};
  if (!exchange_records(set->mesh->comm, pool, &met, error)) return false;
  qsort(met.items, met.count, sizeof(Copy), by_id);
  Copy *replies = pool_take(pool, introduce(&met, NULL), sizeof *replies);
  *found = (Records){replies, introduce(&met, replies), sizeof *replies};
  if (!exchange_records(set->mesh->comm, pool, found, error)) return false;
  qsort(found->items, found->count, sizeof(Copy), by_rank_then_id);
  return true;
}

static void list_sharers(Halo *halo, Pool *pool, int components, const Copy *copies, size_t count) {
  size_t sharers = 0;
  for (size_t i = 0; i < count; i++) sharers += i == 0 || copies[i].rank != copies[i - 1].rank;
  halo->sharers = pool_take(pool, sharers, sizeof(Sharer));
  halo->requests = pool_take(pool, 2 * sharers, sizeof(MPI_Request));
  for (size_t start = 0, end = 0; halo->sharers && start < count; start = end) {
    while (end < count && copies[end].rank == copies[start].rank) end++;
    Sharer *sharer = &halo->sharers[halo->sharer_count++];
    const bool self = copies[start].rank == parallel_rank(halo->mesh->comm);
    const size_t values = (end - start) * components;
    sharer->rank = copies[start].rank;
    sharer->count = (LocalIndex)(end - start);
    sharer->nodes = pool_take(pool, end - start, sizeof(LocalIndex));
    sharer->sent = pool_doubles(pool, values);
    sharer->received = self ? sharer->sent : pool_doubles(pool, values);
    for (size_t i = start; sharer->nodes && i < end; i++) sharer->nodes[i - start] = copies[i].node;
    if (self) halo->self = sharer;
  }
}

bool halo_create_for(Pool *pool, const NodeSet *set, Halo **created, Error *error) {
  Halo *halo = *created = pool_take(pool, 1, sizeof *halo);
  Pool scratch = {0};
  Records copies = {0};
  const bool found = find_copies(&scratch, set, &copies, error);
  if (found && halo) {
    halo->mesh = set->mesh;
    halo->node_count = set->count;
    halo->most_components = set->most_components;
    list_sharers(halo, pool, set->most_components, copies.items, copies.count);
  }
  pool_free(&scratch);
  return found && pool_agree(pool, set->mesh->comm, error);
}

bool halo_create(Pool *pool, const Mesh *mesh, Halo **created, Error *error) {
  const NodeSet all = {mesh,           mesh->node_count,   mesh->border_count,
                       mesh->node_ids, mesh->border_nodes, mesh->dimension};
  return halo_create_for(pool, &all, created, error);
}

static void exchange(const Halo *halo, int components, const double *values) {
  Profiler *profiler = halo->mesh->profiler;
  int requests = 0;
  for (Sharer *sharer = halo->sharers; sharer < halo->sharers + halo->sharer_count; sharer++) {
    for (int c = 0; c < components; c++)
      for (LocalIndex i = 0; i < sharer->count; i++)
        sharer->sent[c * sharer->count + i] = values[c * halo->node_count + sharer->nodes[i]];
    if (sharer == halo->self) continue;
    MPI_Irecv(sharer->received, components * sharer->count, MPI_DOUBLE, sharer->rank, HALO_TAG,
              halo->mesh->comm, &halo->requests[requests++]);
    MPI_Isend(sharer->sent, components * sharer->count, MPI_DOUBLE, sharer->rank, HALO_TAG,
              halo->mesh->comm, &halo->requests[requests++]);
    profiler_count(profiler, "message bytes", 8.0 * components * sharer->count);
  }
  const int timer = profiler_enter(profiler, "MPI_Waitall");
  MPI_Waitall(requests, halo->requests, MPI_STATUSES_IGNORE);
  profiler_leave(profiler, timer);
}

static void combine(const Halo *halo, HaloOperation operation, int components, double *values) {
  exchange(halo, components, values);
  for (int c = 0; c < components; c++, values += halo->node_count) {
    if (operation == HALO_SUM)
      for (LocalIndex i = 0; i < halo->self->count; i++) values[halo->self->nodes[i]] = 0;
    for (int s = halo->sharer_count - 1; s >= 0; s--) {
      const Sharer *sharer = &halo->sharers[s];
      const double *copies = sharer->received + c * sharer->count;
      for (LocalIndex i = 0; i < sharer->count; i++) {
        double *value = &values[sharer->nodes[i]];
        *value = operation == HALO_SUM   ? *value + copies[i]
                 : operation == HALO_MAX ? fmax(*value, copies[i])
                                         : copies[i];
      }
    }
  }
}

void halo_combine(const Halo *halo, HaloOperation operation, int components, double *values) {
  if (!halo->self) return;
  const int most = halo->most_components;
  for (int first = 0; first < components; first += most)
    combine(halo, operation, components - first < most ? components - first : most,
            values + (size_t)first * halo->node_count);
}
