#include "base/exchange.h"

#include <string.h>

#include "base/parallel.h"

static int destination(const Records *records, size_t index) {
  int rank = 0;
  memcpy(&rank, (const char *)records->items + index * records->size, sizeof rank);
  return rank;
}

static size_t accumulate(int ranks, const int *counts, int *starts) {
  size_t total = 0;
  for (int rank = 0; rank < ranks; rank++) {
    starts[rank] = (int)total;
    total += counts[rank];
  }
  return total;
}

bool exchange_records(MPI_Comm comm, Pool *pool, Records *records, Error *error) {
  const int ranks = parallel_size(comm);
  int *tables = pool_take(pool, 4 * (size_t)ranks, sizeof *tables);
  char *sorted = pool_take(pool, records->count, records->size);
  if (!pool_agree(pool, comm, error)) return false;
  int *sent = tables, *sent_starts = sent + ranks;
  int *received = sent_starts + ranks, *received_starts = received + ranks;

  for (size_t i = 0; i < records->count; i++) sent[destination(records, i)]++;
  accumulate(ranks, sent, sent_starts);
  for (size_t i = 0; i < records->count; i++)
    memcpy(sorted + sent_starts[destination(records, i)]++ * records->size,
           (const char *)records->items + i * records->size, records->size);
  accumulate(ranks, sent, sent_starts);

  MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, comm);
  records->count = accumulate(ranks, received, received_starts);
  records->items = pool_take(pool, records->count, records->size);
  if (!pool_agree(pool, comm, error)) return false;

  MPI_Datatype record = MPI_DATATYPE_NULL;
  MPI_Type_contiguous((int)records->size, MPI_BYTE, &record);
  MPI_Type_commit(&record);
  MPI_Alltoallv(sorted, sent, sent_starts, record, records->items, received, received_starts,
                record, comm);
  MPI_Type_free(&record);
  return true;
}
