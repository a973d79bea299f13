#include "memory.h"

#include <stdlib.h>

void ckpt_memory_begin_run(Memory *memory, size_t unit_bytes) {
  memory->unit_bytes = unit_bytes;
  memory->used_bytes = 0;
}

static bool grow(Memory *memory, size_t needed) {
  // A tape of unknown length grows at every step; the margin keeps the cost of that linear. Its
  // pages are not touched until they are needed.
  const size_t ample = memory->capacity + memory->capacity / 8 + 1;
  const size_t capacity = needed > ample ? needed : ample;
  char *data = realloc(memory->data, capacity);
  if (!data) return false;
  memory->data = data;
  memory->capacity = capacity;
  return true;
}

bool ckpt_memory_reserve(Memory *memory, int64_t unit, size_t bytes, Failure *failure) {
  const double estimate = (double)unit * (double)memory->unit_bytes + (double)bytes;
  const size_t needed = (size_t)unit * memory->unit_bytes + bytes;
  const bool overflows = estimate > (double)PTRDIFF_MAX / 2;
  const bool fits = memory->data && needed <= memory->capacity;
  if (overflows || !(fits || grow(memory, needed)))
    return ckpt_fail_memory(failure, estimate, "checkpoints");
  if (needed > memory->used_bytes) memory->used_bytes = needed;
  return true;
}

char *ckpt_memory_at(const Memory *memory, int64_t unit) {
  return memory->data + (size_t)unit * memory->unit_bytes;
}

void ckpt_memory_free(Memory *memory) {
  free(memory->data);
  *memory = (Memory){0};
}
