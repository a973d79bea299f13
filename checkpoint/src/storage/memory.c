// For madvise.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif

#include "storage/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "thread.h"

enum { LARGE_BYTES = 1 << 25, PREFAULTED_CHUNK = 1 << 21 };

#ifdef MADV_HUGEPAGE
#include <malloc.h>

// Faulting in small pages takes several times as long as filling them. The advice covers all the
// block's pages, since realloc cannot move a mapping that is split, and would copy it instead.
static void ask_for_huge_pages(char *data) {
  const size_t bytes = malloc_usable_size(data);
  const size_t before = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
  if (bytes >= LARGE_BYTES) madvise(data - before, before + bytes, MADV_HUGEPAGE);
}
#else
static void ask_for_huge_pages(char *data) {
  (void)data;
}
#endif

// The first touch of a page can cost a virtual machine as much as the step that fills it. This
// changes no contents, so the solver may be writing meanwhile.
static void *prefault(void *context) {
#ifdef MADV_POPULATE_WRITE
  Prefaulting *task = context;
  char *next = task->start + -(uintptr_t)task->start % (size_t)sysconf(_SC_PAGESIZE);
  while (!task->is_cancelled && task->end - next >= PREFAULTED_CHUNK &&
         madvise(next, PREFAULTED_CHUNK, MADV_POPULATE_WRITE) == 0)
    next += PREFAULTED_CHUNK;
#endif
  return context;
}

static void stop_prefaulting(Prefaulting *task) {
  task->is_cancelled = true;
  if (task->is_started) pthread_join(task->thread, NULL);
  task->is_started = false;
  task->is_cancelled = false;
}

static void start_prefaulting(Memory *memory, size_t needed) {
  Prefaulting *task = &memory->prefaulting;
  stop_prefaulting(task);
  task->start = memory->data + memory->used_bytes;
  task->end = memory->data + needed;
  task->is_started = ckpt_thread_start(&task->thread, prefault, task);
}

static bool grow(Memory *memory, size_t needed) {
  stop_prefaulting(&memory->prefaulting);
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
  if (needed >= memory->used_bytes + LARGE_BYTES) start_prefaulting(memory, needed);
  if (needed > memory->used_bytes) memory->used_bytes = needed;
  return true;
}

void ckpt_memory_free(Memory *memory) {
  stop_prefaulting(&memory->prefaulting);
  free(memory->data);
  *memory = (Memory){0};
}
