#include "array.h"

#include <stdlib.h>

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
