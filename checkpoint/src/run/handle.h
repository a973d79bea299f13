// The inside of a ckpt_handle: its options, its regions and the state of its present run. This
// folder and all above it work on it. They use these words beside those of the public header:
//
//   working state  the one that the application's regions hold now
//   turn           the end of the first sweep, where the adjoint starts
//   record         one rank's regions at one step, in a file (storage/record.h)
//   stride         the steps from one snapshot on disk to the next (levels/strides.h)
//   push           the first sweep's write of such a snapshot (levels/pushes.h)
//   spool          the tape on disk (levels/spool.h)
//   vote           an all-reduce by which the ranks agree (run/vote.h)
//   loss           the failure of a transfer, which costs replays but does not end the run
//   job            one of the processes, on all its ranks, that a resumed run passes through
#ifndef CKPT_HANDLE_H
#define CKPT_HANDLE_H

#include "run/checks.h"
#include "schedule/budget.h"
#include "schedule/online.h"
#include "storage/disk.h"
#include "storage/memory.h"

typedef enum { PHASE_IDLE, PHASE_FORWARD, PHASE_BETWEEN_SWEEPS, PHASE_REVERSE } Phase;

enum { NONE = -1 }; // for a state, an index or an offset

struct ckpt_handle {
  ckpt_options options; // its strings are in `texts`, and none is NULL
  char *texts;
  ckpt_callbacks callbacks;
  Regions regions;
  Failure refused_region; // lasts, because a run without that region would be wrong
  Memory memory;
  Directory tiers[TIERS]; // remembers from run to run what we made

  Failure failure;
  bool failure_is_agreed; // every rank has it, so no more voting is due
  bool vote_is_due;       // some rank may have failed since the last one; the same on all ranks

  // What the ranks have told each other.
  Demand demand;
  Sizes sizes;              // on this rank
  double total_state_bytes; // on all ranks together
  bool copies_can_fail;     // on some rank
  int64_t run_identity;     // later for every run
  uint64_t unnamed_tag;     // different for every run

  // The present run.
  Phase phase;
  const struct Strategy *strategy;
  Budget budget;
  Schedule schedule;
  Online online;
  Checks checks;
  struct Strides *strides; // the disk level, if there is one
  int64_t buffer_bytes;    // held outside `memory`, for transfers
  int64_t next_action;     // the state at which the schedule's first sweep goes on
  int64_t open_tape;       // the offset of an entry that waits for its step
  bool is_untaped;         // the regions hold a tape entry
  int64_t adjoint_state;   // steps from here on are reversed

  // Its report and its events.
  double start_time;
  int64_t reported_state; // the first sweep's steps up to here have had their event,
  double reported_time;   // and the others began then
  int64_t *stride_lengths, stride_capacity;
  ckpt_report report;
};

#endif
