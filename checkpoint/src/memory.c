#include "memory.h"

#include <stdlib.h>

static bool grow(Memory *memory, size_t needed) {
  // A tape of unknown length grows at every step; the margin keeps the cost of that linear. Its
  // pages are not touched until they are needed.
  size_t ample = memory->capacity + memory->capacity / 8 + 1;
  if (memory->limit > 0 && ample > memory->limit) ample = memory->limit;
  const size_t capacity = needed > ample ? needed : ample;
  char *data = realloc(memory->data, capacity);
  if (!data) return false;
  memory->data = data;
  memory->capacity = capacity;
  return true;
}

bool ckpt_memory_reserve(Memory *memory, double bytes, Failure *failure) {
  if (bytes > 0x1p52) return ckpt_fail_memory(failure, bytes, "checkpoints");
  const size_t needed = (size_t)bytes;
  const bool fits = memory->data && needed <= memory->capacity;
  if (!fits && !grow(memory, needed)) return ckpt_fail_memory(failure, bytes, "checkpoints");
  if (needed > memory->used_bytes) memory->used_bytes = needed;
  return true;
}

void ckpt_memory_free(Memory *memory) {
  free(memory->data);
  *memory = (Memory){0};
}
