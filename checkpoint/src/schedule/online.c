#include "schedule/online.h"

#include <stdlib.h>

#include "array.h"

int64_t ckpt_online_slots(const Online *online) {
  return online->kept.count + online->dispensable.count;
}

static bool reserve(LeveledStack *stack, int64_t count, Failure *failure) {
  Leveled *items =
      ckpt_array_reserve(stack->items, &stack->capacity, count, sizeof *items, failure);
  if (items) stack->items = items;
  return items != NULL;
}

bool ckpt_online_reserve(Online *online, Failure *failure) {
  const int64_t count = ckpt_online_slots(online) + 1;
  return reserve(&online->kept, count, failure) && reserve(&online->dispensable, count, failure);
}

// No snapshot is free, so the next state inherits this one's claim, one level up.
static void pass_over(Online *online) {
  LeveledStack *kept = &online->kept, *dispensable = &online->dispensable;
  const int64_t count = kept->count;
  online->level++;
  while (kept->count > 1 && kept->items[kept->count - 1].level < online->level) kept->count--;
  for (int64_t i = kept->count; i < count; i++)
    dispensable->items[dispensable->count++] = kept->items[i];
}

int64_t ckpt_online_visit(Online *online, int64_t state) {
  int64_t slot = ckpt_online_slots(online);
  if (slot == online->snapshots) {
    if (online->dispensable.count == 0) {
      pass_over(online);
      return -1;
    }
    slot = online->dispensable.items[--online->dispensable.count].stored.slot;
  }
  online->kept.items[online->kept.count++] = (Leveled){{state, slot}, online->level};
  online->level = 0;
  return slot;
}

void ckpt_online_hand_over(const Online *online, Schedule *schedule) {
  const LeveledStack *kept = &online->kept, *dispensable = &online->dispensable;
  for (int64_t i = 0, j = 0; i < kept->count || j < dispensable->count;) {
    const bool kept_is_next =
        j == dispensable->count ||
        (i < kept->count && kept->items[i].stored.state < dispensable->items[j].stored.state);
    ckpt_schedule_adopt(schedule,
                        (kept_is_next ? kept->items[i++] : dispensable->items[j++]).stored);
  }
}

void ckpt_online_free(Online *online) {
  free(online->kept.items);
  free(online->dispensable.items);
  *online = (Online){0};
}
