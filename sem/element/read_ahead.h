// What the element kernels will need next, asked of memory a few cache lines at a time while they
// compute. A processor awaits only so many lines at once, so asking for all in one go would take as
// long as reading them. It changes no result.
#ifndef NEKADJ_SEM_ELEMENT_READ_AHEAD_H
#define NEKADJ_SEM_ELEMENT_READ_AHEAD_H

#include <stddef.h>

enum { CACHE_LINE = 64, MOST_STRETCHES = 32 };

// For __builtin_prefetch. The second level can await more lines at once than the first.
enum { INTO_SECOND_LEVEL = 2 };

typedef struct {
  const char *next, *end;
} Stretch;

// A queue, which starts from zeros.
typedef struct ReadAhead {
  int first, count;
  Stretch stretches[MOST_STRETCHES];
} ReadAhead;

// What does not fit is left out.
static inline void read_ahead_add(ReadAhead *queue, const void *start, size_t bytes) {
  if (queue->count < MOST_STRETCHES)
    queue->stretches[queue->count++] = (Stretch){start, (const char *)start + bytes};
}

// Asks for so many more bytes, or for the rest of a stretch. The queue may be NULL.
static inline void read_ahead(ReadAhead *queue, ptrdiff_t bytes) {
  if (!queue || queue->first == queue->count) return;
  Stretch *stretch = &queue->stretches[queue->first];
  if (bytes >= stretch->end - stretch->next) {
    bytes = stretch->end - stretch->next;
    queue->first++;
  }
  for (ptrdiff_t i = 0; i < bytes; i += CACHE_LINE)
    __builtin_prefetch(stretch->next + i, 0, INTO_SECOND_LEVEL);
  stretch->next += bytes;
}

#endif
