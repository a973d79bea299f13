#include "run/checks.h"

#include <stdlib.h>

#include "array.h"

int64_t ckpt_checks_before(const Checks *checks, int64_t state) {
  int64_t low = 0;
  for (int64_t high = checks->count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (checks->items[middle].state < state)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Check *ckpt_checks_find(const Checks *checks, int64_t state) {
  const int64_t i = ckpt_checks_before(checks, state);
  return i < checks->count && checks->items[i].state == state ? &checks->items[i] : NULL;
}

bool ckpt_checks_add(Checks *checks, Check check, Failure *failure) {
  if (ckpt_checks_find(checks, check.state)) return true;
  Check *items =
      ckpt_array_insert(checks->items, &checks->capacity, &checks->count,
                        ckpt_checks_before(checks, check.state), &check, sizeof check, failure);
  if (items) checks->items = items;
  return items != NULL;
}

void ckpt_checks_free(Checks *checks) {
  free(checks->items);
  *checks = (Checks){0};
}
