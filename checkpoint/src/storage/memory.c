// For madvise.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif

#include "storage/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef MADV_HUGEPAGE
#include <malloc.h>
#include <unistd.h>

// Faulting in small pages takes several times as long as filling them. The advice covers all the
// block's pages, since realloc cannot move a mapping that is split, and would copy it instead.
static void ask_for_huge_pages(char *data) {
  enum { LEAST_BYTES = 1 << 25 };
  const size_t bytes = malloc_usable_size(data);
  const size_t before = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
  if (bytes >= LEAST_BYTES) madvise(data - before, before + bytes, MADV_HUGEPAGE);
}
#else
static void ask_for_huge_pages(char *data) {
  (void)data;
}
#endif

static bool grow(Memory *memory, size_t needed) {
  // A tape of unknown length grows at every step; the margin keeps the cost of that linear. Its
  // pages are not touched until they are needed.
  size_t ample = memory->capacity + memory->capacity / 8 + 1;
  if (memory->limit > 0 && ample > memory->limit) ample = memory->limit;
  const size_t capacity = needed > ample ? needed : ample;
  char *data = realloc(memory->data, capacity);
  if (!data) return false;
  ask_for_huge_pages(data);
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
