#include "schedule/mixed.h"

#include <stdlib.h>

// Only tape entries that are larger than snapshots can need more than 100 levels.
enum { TABLE_LEVELS = 128, IMPOSSIBLE = 1 << 28 };

// G(., j), and its corners: the n at which its slope rises, and 1.
typedef struct {
  int32_t costs[MIXED_EXACT_STEPS + 1], corners[MIXED_EXACT_STEPS];
  int corner_count;
} Level;

// Levels beyond those whose passes cover all the steps would only replay more.
static int64_t useful_snapshots(const Room *room, int64_t steps) {
  int64_t level = 0;
  for (; level < ckpt_room_snapshots(room) && steps > ckpt_room_pass(room, level); level++)
    steps -= ckpt_room_pass(room, level);
  return level;
}

static void try_advance(Level *level, const Level *above, int steps, int advance, int16_t *best) {
  const int32_t cost = advance + level->costs[advance] + above->costs[steps - advance];
  if (cost >= level->costs[steps]) return;
  level->costs[steps] = cost;
  *best = (int16_t)advance;
}

// A sum of two piecewise linear functions is least at a corner of one of them, so few i are tried.
// The top level has none above it.
static void fill_level(Level *level, const Level *above, int64_t pass, bool reruns, int steps,
                       int16_t *advances) {
  level->corners[0] = level->corner_count = 1;
  for (int n = 1; n <= steps; n++) {
    int32_t *costs = level->costs;
    costs[n] = n <= pass ? n - 1 + reruns : IMPOSSIBLE;
    if (n > pass && above) {
      for (int k = 0; k < level->corner_count; k++)
        try_advance(level, above, n, level->corners[k], &advances[n]);
      for (int k = 0; k < above->corner_count && above->corners[k] < n; k++)
        try_advance(level, above, n, n - above->corners[k], &advances[n]);
    }
    if (n > 2 && costs[n] - costs[n - 1] > costs[n - 1] - costs[n - 2])
      level->corners[level->corner_count++] = n - 1;
  }
}

static bool fill_table(Mixed *mixed, const Room *room, int steps, int64_t top, Failure *failure) {
  const size_t row = (size_t)steps + 1, entries = ((size_t)top + 1) * row;
  int16_t *advances = calloc(entries, sizeof *advances);
  Level *levels = calloc(2, sizeof *levels);
  if (!advances || !levels) {
    free(advances);
    free(levels);
    return ckpt_fail_memory(failure, (double)entries * sizeof *advances, "the schedule");
  }
  for (int64_t j = top; j >= 0; j--)
    fill_level(&levels[j % 2], j < top ? &levels[(j + 1) % 2] : NULL, ckpt_room_pass(room, j),
               room->reruns, steps, advances + (size_t)j * row);
  free(levels);
  free(mixed->advances);
  mixed->advances = advances;
  mixed->table_steps = steps;
  return true;
}

bool ckpt_mixed_prepare(Mixed *mixed, const Room *room, int64_t steps, Failure *failure) {
  const int64_t top = useful_snapshots(room, steps);
  mixed->priced = steps > MIXED_EXACT_STEPS || top > TABLE_LEVELS;
  if (top == 0) return true;
  if (mixed->priced) return ckpt_prices_settle(&mixed->prices, room, steps, top, failure);
  return steps <= mixed->table_steps || fill_table(mixed, room, (int)steps, top, failure);
}

int64_t ckpt_mixed_advance(const Mixed *mixed, const Room *room, int64_t steps, int64_t level) {
  if (steps <= ckpt_room_pass(room, level)) return 0;
  if (mixed->priced) return ckpt_prices_advance(&mixed->prices, room, steps, level);
  return mixed->advances[level * (mixed->table_steps + 1) + steps];
}

void ckpt_mixed_free(Mixed *mixed) {
  free(mixed->advances);
  ckpt_prices_free(&mixed->prices);
  *mixed = (Mixed){0};
}
