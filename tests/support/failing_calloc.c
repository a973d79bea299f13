#include "support/failing_calloc.h"

#include <stddef.h>

// The linker sends the project's calls here, and a wrapper has no other place for its state.
static _Thread_local long allocations_left = -1;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *failing_calloc(size_t count, size_t size) {
  return allocations_left-- == 0 ? NULL : real_calloc(count, size);
}

long failing_calloc_allow(long count) {
  const long left = allocations_left;
  allocations_left = count;
  return left;
}
