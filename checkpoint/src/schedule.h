// A schedule is an iterator over the actions that reverse a span of steps. It is pure: it sees no
// state, no bytes and no other rank. It addresses memory in units, whose size is the driver's
// business, so that ranks of any size follow the same schedule.
#ifndef CKPT_SCHEDULE_H
#define CKPT_SCHEDULE_H

#include "failure.h"

typedef enum {
  ACTION_ADVANCE, // take the working state from `from` to `to`
  ACTION_STORE,   // copy the working state `from` to a snapshot at `unit`
  ACTION_RESTORE, // and back
  ACTION_TAPE,    // copy what reversing step `from` reads to a tape entry at `unit`
  ACTION_UNTAPE,  // and back
  ACTION_REVERSE, // take the adjoint from state `from` back to `to`; spoils the working state
  ACTION_DONE,
} ActionKind;

// The place of a snapshot that lies outside the schedule's memory: that of a stride's first state.
enum { UNIT_ORIGIN = -1 };

typedef struct {
  ActionKind kind;
  int64_t from, to, unit;
} Action;

typedef struct {
  int64_t first, end; // reverse steps end - 1 down to first
  int64_t snapshots;  // the one that holds state `first` included
  // If set, the schedule starts from the working state and includes the first sweep, which goes on
  // to state `end`. If not, it starts from a snapshot at UNIT_ORIGIN.
  bool first_sweep;
} Span;

// A zeroed Schedule is done.
typedef struct {
  Span span;
  int64_t end;     // steps from here on are reversed
  int64_t working; // which state the application holds, if any
  int64_t *stored; // a stack of the states in snapshots
  int64_t depth;
  int turn_actions; // how many are left of those that end the first sweep
} Schedule;

// Drops whatever the schedule was doing.
bool ckpt_schedule_start(Schedule *schedule, Span span, Failure *failure);
Action ckpt_schedule_next(Schedule *schedule);
void ckpt_schedule_free(Schedule *schedule);

// What a schedule costs.
typedef struct {
  int64_t replayed_steps;                     // the first sweep's are left out
  int64_t last_snapshot_unit, last_tape_unit; // the highest at which one starts; negative if none
} Tally;

bool ckpt_schedule_dry_run(Span span, Tally *tally, Failure *failure);

#endif
