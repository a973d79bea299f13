// A run's budget: the memory for its schedule and its buffers, and the bounds on its strides. It
// follows from the options and the regions' sizes alone, so a run and its prediction share it.
#ifndef CKPT_BUDGET_H
#define CKPT_BUDGET_H

#include "schedule/schedule.h"

// In bytes.
typedef struct {
  int64_t snapshot, tape, adjoint;
  int64_t state; // a snapshot, and what only first runs write
} Sizes;

// What the application asks of a run. It is the same on every rank.
typedef struct {
  Sizes largest;       // over the ranks
  bool reruns, stages; // as in Room and Rules
  bool reversed;       // false for a run that only goes forward
  int64_t steps;       // or CKPT_UNKNOWN_STEPS
} Demand;

typedef struct {
  Rules rules;
  bool uses_disk, resumable;
  int64_t buffer_bytes;                    // for transfers, outside the schedule's memory
  int64_t tail_bytes;                      // the room of the schedule of tail.h
  int64_t shortest_stride, longest_stride; // equal for a fixed stride
  int64_t tape_slots; // of the ring of spooling.h; 0 if the tape stays in memory
  bool has_three_levels;
} Budget;

static inline bool ckpt_has_archive(const ckpt_options *options) {
  return options->archive && options->archive[0];
}

// Returns why these options make no sense for any run, or NULL if they do.
const char *ckpt_options_objection(const ckpt_options *options, int64_t steps);

// Works out the budget of a run. Fails if the options do not allow the run.
bool ckpt_budget(const ckpt_options *options, const Demand *demand, Budget *budget,
                 Failure *failure);

// These two return the bytes of the buffer through which snapshots pass to the disk, and of the one
// for the final and the adjoint state.
int64_t ckpt_budget_state_buffer(const Budget *budget, Sizes sizes);
int64_t ckpt_budget_adjoint_buffer(const Budget *budget, Sizes sizes, bool reversed);

// Fails unless a tape of this many steps is within `memory`.
bool ckpt_budget_allows_tape(const ckpt_options *options, int64_t tape_bytes, int64_t steps,
                             Failure *failure);

#endif
