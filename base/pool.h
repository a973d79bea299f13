// A memory pool, or arena: allocations that are all freed together. A constructor in any layer
// takes what it needs from a pool and checks once, and its destructor frees the pool. A zeroed Pool
// is empty.
#ifndef NEKADJ_BASE_POOL_H
#define NEKADJ_BASE_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
  struct PoolBlock *blocks;
  double refused_bytes; // the first request that failed, or zero
} Pool;

// Returns zeroed memory that is aligned for any vector instruction, or NULL if there is none.
void *pool_take(Pool *pool, size_t count, size_t size);

// Takes an array of doubles in the same way.
double *pool_doubles(Pool *pool, size_t count);

// Returns a larger, zero-padded copy of an array of `*capacity` items, with room well past `index`,
// and updates the capacity. Returns NULL if there is no memory; the array is then as it was.
void *pool_grow(Pool *pool, const void *items, size_t size, int64_t *capacity, int64_t index);

// Formats a string into the pool; NULL if there is no memory.
char *pool_format(Pool *pool, const char *format, ...) PRINTF_LIKE(2);

// Fails if a request of this rank has been refused.
bool pool_check(const Pool *pool, Error *error);

// Fails on every rank if a request of any rank has been refused. Collective.
bool pool_agree(const Pool *pool, MPI_Comm comm, Error *error);

// Creates a zeroed object whose first member is a Pool, which holds the object itself. Returns NULL
// on every rank or on none. Collective.
void *pool_create_owner(MPI_Comm comm, size_t size, Error *error);

// Frees everything, and leaves the pool empty.
void pool_free(Pool *pool);

#endif
