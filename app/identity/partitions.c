#include "app/identity/partitions.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "app/json.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "sem/redistribution/share.h"

static const char EARLIER[] = "earlier_partitions";

typedef struct {
  char text[17];
} Hash;

static uint64_t hash_rank(const Mesh *mesh, int rank, LocalIndex element_count,
                          const GlobalIndex *element_ids, const LocalIndex *nodes) {
  uint64_t hash = hash_mix(0, (uint64_t)rank);
  for (LocalIndex element = 0; element < element_count; element++) {
    hash = hash_mix(hash, (uint64_t)element_ids[element]);
    for (int i = 0; i < mesh->element_size; i++) hash = hash_mix(hash, (uint64_t)*nodes++);
  }
  return hash;
}

static Hash sum_over_ranks(const Mesh *mesh, uint64_t word) {
  Hash hash;
  MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_UINT64_T, MPI_SUM, mesh->comm);
  snprintf(hash.text, sizeof hash.text, "%016" PRIx64, word);
  return hash;
}

static Hash hash_present(const Mesh *mesh) {
  return sum_over_ranks(mesh, hash_rank(mesh, parallel_rank(mesh->comm), mesh->element_count,
                                        mesh->element_ids, mesh->element_nodes));
}

static bool hash_other(const Mesh *mesh, int ranks, Hash *hash, Error *error) {
  Share share = {0};
  uint64_t sum = 0;
  bool found = true;
  for (Round round = round_first(mesh->comm, ranks); found && round.number < round.count;
       round = round_next(mesh->comm, round)) {
    found = share_begin_round(&share, mesh, round, error);
    if (found && round.rank != NO_RANK)
      sum +=
          hash_rank(mesh, round.rank, share.element_count, share.element_ids, share.element_nodes);
  }
  share_free(&share);
  *hash = sum_over_ranks(mesh, sum);
  return found;
}

void partitions_describe(const Mesh *mesh, json_t *identity) {
  json_set_count(identity, "ranks", parallel_size(mesh->comm));
  json_set_text(identity, "partition", hash_present(mesh).text);
}

// The job is an object with the keys of an identity.
static bool inherit(const Mesh *mesh, const json_t *job, json_t *identity, Error *error) {
  int ranks = (int)json_integer_value(json_object_get(job, "ranks"));
  MPI_Bcast(&ranks, 1, MPI_INT, 0, mesh->comm);
  const bool is_present = ranks == parallel_size(mesh->comm);
  Hash hash = is_present ? hash_present(mesh) : (Hash){"none"};
  if (!is_present && ranks > 0 && ranks <= mesh->total_elements &&
      !hash_other(mesh, ranks, &hash, error))
    return false;
  if (!is_present)
    json_append(identity, EARLIER, json_pack("{si ss}", "ranks", ranks, "partition", hash.text));
  const bool same =
      parallel_rank(mesh->comm) > 0 || strcmp(json_text_at(job, "partition"), hash.text) == 0 ||
      error_set(error, ERROR_INPUT, "\n  the mesh is dealt out to %d rank%s in another way", ranks,
                ranks == 1 ? "" : "s");
  return error_agree(mesh->comm, same, error);
}

bool partitions_inherit(const Mesh *mesh, const json_t *stored, json_t *identity, Error *error) {
  const json_t *earlier = json_object_get(stored, EARLIER);
  const size_t count = (size_t)parallel_max(mesh->comm, (double)json_array_size(earlier));
  for (size_t i = 0; i < count; i++)
    if (!inherit(mesh, json_array_get(earlier, i), identity, error)) return false;
  return inherit(mesh, stored, identity, error);
}
