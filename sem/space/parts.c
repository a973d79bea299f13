#include "sem/space/parts.h"

#include <assert.h>
#include <string.h>

void parts_add(StateParts *parts, const char *name, void *data, size_t bytes) {
  assert(parts->count < MAX_STATE_PARTS);
  parts->items[parts->count++] = (StatePart){name, data, bytes};
}

double *parts_add_doubles(StateParts *parts, Pool *pool, const char *name, size_t count) {
  double *data = pool_doubles(pool, count);
  parts_add(parts, name, data, count * sizeof *data);
  return data;
}

size_t parts_bytes(const StateParts *parts) {
  size_t bytes = 0;
  for (int i = 0; i < parts->count; i++) bytes += parts->items[i].bytes;
  return bytes;
}

void parts_zero(const StateParts *parts) {
  for (int i = 0; i < parts->count; i++) memset(parts->items[i].data, 0, parts->items[i].bytes);
}
