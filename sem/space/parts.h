// The named pieces of a state, for whoever saves it.
#ifndef NEKADJ_SEM_SPACE_PARTS_H
#define NEKADJ_SEM_SPACE_PARTS_H

#include "base/pool.h"

typedef struct {
  const char *name;
  void *data;
  size_t bytes;
} StatePart;

enum { MAX_STATE_PARTS = 16 };

typedef struct {
  int count;
  StatePart items[MAX_STATE_PARTS];
} StateParts;

void parts_add(StateParts *parts, const char *name, void *data, size_t bytes);

// Takes the part from a pool. Check the pool after.
double *parts_add_doubles(StateParts *parts, Pool *pool, const char *name, size_t count);

size_t parts_bytes(const StateParts *parts);

void parts_zero(const StateParts *parts);

#endif
