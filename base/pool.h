// Memory that lives and dies together. A constructor takes all that it needs from a pool and checks
// once; its destructor frees the pool. A zeroed Pool is empty.
#ifndef NEKADJ_BASE_POOL_H
#define NEKADJ_BASE_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
  struct PoolBlock *blocks;
  double refused_bytes; // the first request that failed, or zero
} Pool;

// Zeroed memory, aligned for any vector instruction; NULL if there is none.
void *pool_take(Pool *pool, size_t count, size_t size);
double *pool_doubles(Pool *pool, size_t count);

// For an array of `*capacity` items, which may be none: a zero-padded copy with room well past
// `index`, and its capacity. NULL if there is no memory; the array is then as it was.
void *pool_grow(Pool *pool, const void *items, size_t size, int64_t *capacity, int64_t index);

// Formats a string into the pool; NULL if there is no memory.
char *pool_format(Pool *pool, const char *format, ...) PRINTF_LIKE(2);

// Whether every request was met, on this rank.
bool pool_check(const Pool *pool, Error *error);

// Collective. Whether every request was met, on every rank.
bool pool_agree(const Pool *pool, MPI_Comm comm, Error *error);

// Collective. A zeroed object whose first member is a Pool, which holds the object itself.
// NULL on every rank, or on none.
void *pool_create_owner(MPI_Comm comm, size_t size, Error *error);

// Frees everything, and leaves the pool empty.
void pool_free(Pool *pool);

#endif
