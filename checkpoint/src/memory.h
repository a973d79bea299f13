// The memory tier: one array of equal units, which snapshots and tape entries share as a schedule
// directs. It is kept from run to run, so that its pages are faulted in once.
#ifndef CKPT_MEMORY_H
#define CKPT_MEMORY_H

#include "failure.h"

// A zeroed Memory is empty.
typedef struct {
  char *data;
  size_t capacity;
  size_t unit_bytes;
  size_t used_bytes; // the most that this run has reserved
} Memory;

void ckpt_memory_begin_run(Memory *memory, size_t unit_bytes);

// Makes room for `bytes` at `unit`, and for everything below. Keeps the contents, but may move
// them.
bool ckpt_memory_reserve(Memory *memory, int64_t unit, size_t bytes, Failure *failure);

char *ckpt_memory_at(const Memory *memory, int64_t unit);
void ckpt_memory_free(Memory *memory);

#endif
