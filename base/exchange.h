// An all-to-all exchange of records, each of which names the rank that it goes to. Meshes and halos
// use it during their set-up; it is too slow for the time loop.
#ifndef NEKADJ_BASE_EXCHANGE_H
#define NEKADJ_BASE_EXCHANGE_H

#include "base/pool.h"

// Structs of `size` bytes, whose first member is the int rank that they go to.
typedef struct {
  void *items;
  size_t count;
  size_t size;
} Records;

// Replaces the records by those sent to this rank, in the order of their senders. Takes them and
// its scratch space from the pool, and fails if the pool has failed on any rank. Collective.
bool exchange_records(MPI_Comm comm, Pool *pool, Records *records, Error *error);

#endif
