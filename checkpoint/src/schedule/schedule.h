// A checkpointing schedule: an iterator over the actions that reverse a span of steps, which
// sweep/actions.h performs. It sees no state and no other rank. It addresses memory by what lies
// below a place, so that ranks of any size follow the same schedule.
#ifndef CKPT_SCHEDULE_H
#define CKPT_SCHEDULE_H

#include "schedule/mixed.h"

typedef enum {
  ACTION_DONE,
  ACTION_ADVANCE, // take the working state from `from` to `to`
  ACTION_STORE,   // copy the working state `from` to a snapshot at `place`
  ACTION_RESTORE, // and back
  ACTION_TAPE,    // copy what reversing step `from` reads to `place`; that step comes next
  ACTION_UNTAPE,  // and back
  ACTION_REVERSE, // take the adjoint from state `from` back to `to`; spoils the working state
} ActionKind;

typedef struct {
  int64_t snapshots, tapes;
} Place;

typedef struct {
  ActionKind kind;
  int64_t from, to;
  Place place;
} Action;

typedef struct Placement Placement;

// What holds for every span of a run.
typedef struct {
  Room room;
  const Placement *placement;
  bool stages;          // a rerun overwrites something that the adjoint reads, so it is taped
  int64_t max_distance; // between revolve's snapshots; 0: any
} Rules;

// The steps that one schedule reverses, starting from the working state `first`. If it includes the
// first sweep, that must go on to state `end`. This takes one tape entry beyond the room, and so
// does Rules.stages.
typedef struct {
  int64_t first, end;
  bool first_sweep;
} Span;

typedef struct {
  int64_t state, slot;
} Stored;

// Zero all but `rules`.
typedef struct {
  Rules rules;
  Mixed plan;
  Span span;
  int64_t end;     // steps from here on are reversed
  int64_t working; // which state the application holds, if any
  Stored *stack;
  int64_t depth, capacity;
  int64_t adopted; // snapshots, whose slots are in no order
  int64_t taped;   // the steps just before `end`, or before the working state
  Action queued;
} Schedule;

// Starts on a span, and drops whatever the schedule was doing.
bool ckpt_schedule_start(Schedule *schedule, Span span, Failure *failure);

// Adds a snapshot of a first sweep that another rule directed, and whose last step is taped. Add
// them in the order of their states.
void ckpt_schedule_adopt(Schedule *schedule, Stored stored);

// Returns the next action, or ACTION_DONE once the span is reversed.
Action ckpt_schedule_next(Schedule *schedule);

// Frees the schedule's tables.
void ckpt_schedule_free(Schedule *schedule);

// What a schedule costs.
typedef struct {
  int64_t replayed_steps; // the first sweep's are left out
  double bytes;           // the most memory in use
} Cost;

// Returns the cost of what is left of the schedule, for snapshots and tape entries of these sizes.
// It uses the schedule up, and performs nothing.
Cost ckpt_schedule_dry_run(Schedule *schedule, int64_t snapshot_bytes, int64_t tape_bytes);

// Finds the replays of a stride of so many steps, by such a dry run.
bool ckpt_schedule_count_replays(Schedule *schedule, int64_t steps, int64_t *replayed_steps,
                                 Failure *failure);

#endif
