// The memory tier: one block, which snapshots and tape entries share as a schedule directs. The
// handle keeps it from run to run, so that its pages are faulted in once.
#ifndef CKPT_MEMORY_H
#define CKPT_MEMORY_H

#include <pthread.h>
#include <stdatomic.h>

#include "failure.h"

// A thread that maps fresh pages in ahead of the solver.
typedef struct {
  pthread_t thread;
  char *start, *end;
  bool is_started;
  atomic_bool is_cancelled;
} Prefaulting;

// A zeroed Memory is empty. It must not move.
typedef struct {
  char *data;
  size_t capacity;
  size_t used_bytes; // the most that this run has reserved
  size_t limit;      // growth leaves no margin beyond this; 0: none
  Prefaulting prefaulting;
} Memory;

// Makes the block at least so large. It keeps the contents, but may move them.
bool ckpt_memory_reserve(Memory *memory, double bytes, Failure *failure);

void ckpt_memory_free(Memory *memory);

#endif
