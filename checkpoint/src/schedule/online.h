// Online checkpointing, for the strategy of that name: Wang, Moin and Iaccarino's choice of
// snapshots for a run of unknown length. Each snapshot has a level, and may be overwritten once a
// later one has a higher level. With c snapshots this is optimal up to C(c + 2, 2) steps, like
// Stumm and Walther's rule, and beyond that it replays no step more often than revolve would.
#ifndef CKPT_ONLINE_H
#define CKPT_ONLINE_H

#include "schedule/schedule.h"

typedef struct {
  Stored stored;
  int64_t level;
} Leveled;

typedef struct {
  Leveled *items;
  int64_t count, capacity;
} LeveledStack;

// Zero all but `snapshots`.
typedef struct {
  int64_t snapshots;
  LeveledStack kept, dispensable; // each with its latest state on top
  int64_t level;                  // of the present state
} Online;

// Takes the memory that the next visit needs.
bool ckpt_online_reserve(Online *online, Failure *failure);

// Returns the slot to store a state in, or -1 for none. Call it at each state that a step leaves.
int64_t ckpt_online_visit(Online *online, int64_t state);

// Returns the number of slots in use.
int64_t ckpt_online_slots(const Online *online);

// Hands the snapshots to a schedule that has just been started on the whole run, whose last step is
// in a tape entry above all slots.
void ckpt_online_hand_over(const Online *online, Schedule *schedule);

void ckpt_online_free(Online *online);

#endif
