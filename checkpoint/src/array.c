#include "array.h"

#include <stdlib.h>
#include <string.h>

void *ckpt_array_reserve(void *items, int64_t *capacity, int64_t count, size_t item_bytes,
                         Failure *failure) {
  if (items && count <= *capacity) return items;
  const int64_t ample = ckpt_max(count, 2 * *capacity + 16);
  const double bytes = (double)ample * (double)item_bytes;
  void *moved = bytes < (double)PTRDIFF_MAX ? realloc(items, (size_t)ample * item_bytes) : NULL;
  if (moved)
    *capacity = ample;
  else
    ckpt_fail_memory(failure, bytes, "the checkpoints' bookkeeping");
  return moved;
}

void *ckpt_array_insert(void *items, int64_t *capacity, int64_t *count, int64_t place,
                        const void *item, size_t item_bytes, Failure *failure) {
  char *moved = ckpt_array_reserve(items, capacity, *count + 1, item_bytes, failure);
  if (!moved) return NULL;
  char *gap = moved + (size_t)place * item_bytes;
  memmove(gap + item_bytes, gap, (size_t)((*count)++ - place) * item_bytes);
  memcpy(gap, item, item_bytes);
  return moved;
}
