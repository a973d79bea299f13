// For madvise.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/words.h"

enum { ALIGNMENT = 64, LEAST_GROWTH = 1024, HUGE_PAGE = 1 << 21 };

struct PoolBlock {
  struct PoolBlock *next;
};

// Arrays that are swept at every step are faster in huge pages, which Linux gives only if asked.
static void ask_for_huge_pages(char *start, size_t bytes) {
  const size_t gap = -(uintptr_t)start % HUGE_PAGE;
  if (bytes >= gap + HUGE_PAGE)
    madvise(start + gap, (bytes - gap) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

// calloc leaves a large block's pages untouched, so what is never used costs nothing.
void *pool_take(Pool *pool, size_t count, size_t size) {
  const bool fits = size == 0 || count <= (PTRDIFF_MAX - ALIGNMENT) / size;
  struct PoolBlock *block = fits ? calloc(1, count * size + ALIGNMENT) : NULL;
  if (!block) {
    if (pool->refused_bytes == 0) pool->refused_bytes = (double)count * (double)size + ALIGNMENT;
    return NULL;
  }
  ask_for_huge_pages((char *)block, count * size);
  block->next = pool->blocks;
  pool->blocks = block;
  // The gap before the next aligned address is at least malloc's alignment, which holds the link.
  return (char *)block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT);
}

double *pool_doubles(Pool *pool, size_t count) {
  return pool_take(pool, count, sizeof(double));
}

void *pool_grow(Pool *pool, const void *items, size_t size, int64_t *capacity, int64_t index) {
  const int64_t larger = 2 * (index > *capacity ? index : *capacity) + LEAST_GROWTH;
  void *copy = pool_take(pool, larger, size);
  if (!copy) return NULL;
  if (*capacity > 0) memcpy(copy, items, *capacity * size);
  *capacity = larger;
  return copy;
}

char *pool_format(Pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = pool_take(pool, size, 1);
  if (!text) return NULL;
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

bool pool_check(const Pool *pool, Error *error) {
  if (pool->refused_bytes == 0) return true;
  error_set(error, ERROR_RUN, "out of memory: a request for %s was refused",
            words_of_bytes(pool->refused_bytes, UNITS_BINARY).text);
  return error_mark_external(error);
}

bool pool_agree(const Pool *pool, MPI_Comm comm, Error *error) {
  return error_agree(comm, pool_check(pool, error), error);
}

void *pool_create_owner(MPI_Comm comm, size_t size, Error *error) {
  Pool pool = {0};
  Pool *owner = pool_take(&pool, 1, size);
  if (!pool_agree(&pool, comm, error) || !owner) {
    pool_free(&pool);
    return NULL;
  }
  *owner = pool;
  return owner;
}

void pool_free(Pool *pool) {
  // The pool may live inside one of its own blocks.
  struct PoolBlock *block = pool->blocks;
  *pool = (Pool){0};
  while (block) {
    struct PoolBlock *next = block->next;
    free(block);
    block = next;
  }
}
