// Growing arrays, and the smaller and the larger of two counts, for every part of the library.
#ifndef CKPT_ARRAY_H
#define CKPT_ARRAY_H

#include "failure.h"

// Makes room for `count` items in an array that only this function allocates. Returns the array,
// which may have moved, or NULL, which leaves the old one as it was.
void *ckpt_array_reserve(void *items, int64_t *capacity, int64_t count, size_t item_bytes,
                         Failure *failure);

// The same for one more item than `count`, which it copies to `place`, and counts.
void *ckpt_array_insert(void *items, int64_t *capacity, int64_t *count, int64_t place,
                        const void *item, size_t item_bytes, Failure *failure);

static inline int64_t ckpt_min(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t ckpt_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

#endif
