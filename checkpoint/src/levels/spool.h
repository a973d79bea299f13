// The spool is the tape on disk: the list of the steps that it has, and the queue of its transfers.
// sweep/spool_write.h fills it in the first sweep, and sweep/spool_read.h empties it in the reverse
// sweep. Entries pass through a ring buffer in the schedule's memory, with a slot for each, on a
// thread that yields the disk to all other transfers.
//
// The tape is a cache. All ranks have the same list of what it should hold, and an entry that turns
// out not to be there costs a replay. Nothing here is collective, unless it says so.
#ifndef CKPT_SPOOL_H
#define CKPT_SPOOL_H

#include "levels/channel.h"

enum { SPOOL_QUEUE = 16 }; // transfers at a time; the solver's thread refills it at every step

// The entries of one file, which are of consecutive steps of one stride.
typedef struct {
  int64_t first, end;
} Segment;

// An exponential moving average. A zeroed one has seen nothing.
typedef struct {
  double value;
  int64_t count;
} Average;

// A zeroed Spool is empty.
typedef struct {
  Worker *worker;
  Transfer *queue;
  int64_t submitted, retired; // transfers so far
  Segment *segments;          // in order
  int64_t count, capacity;
  int64_t *discarded; // the first steps of the files that are still to be removed
  int64_t discarded_count, discarded_capacity;
  double total_entry_bytes; // on all ranks
  int64_t shift;            // a step's slot is its number plus this, round the ring
  int64_t resident;         // the ring has the entries from this step to the sweep's, unless NONE
  Failure loss; // of this rank's first transfer that failed, since that was last voted on
  int64_t lost_step;
  bool warned; // a run gets only one warning of lost entries
  Average step_seconds, entry_seconds;

  // The first sweep.
  int64_t kept_from;   // from this step on, entries stay in the ring
  int64_t allowance;   // of entries, for the present stride
  int64_t next_write;  // earlier entries have been submitted,
  int64_t unwritten;   // and those before this one have been written or given up
  bool is_open;        // the last segment takes the steps as they come
  int64_t opened;      // segments so far; the first is a trial of the disk's speed
  double step_start;   // by ckpt_seconds; 0 before the first
  int64_t quiet_steps; // since a write last ended

  // The reverse sweep.
  int64_t next_read; // later entries have been asked for,
  int64_t arrived;   // and those from this one on have come
  // The steps that will be replayed next, and the memory that this takes. The entries before them
  // are read into the ring's top slots. It is empty if there are none.
  Segment gap;
  double gap_bytes;
} Spool;

// Tells whether the run has a tape on disk.
static inline bool ckpt_spools(const ckpt_handle *handle) {
  return handle->budget.tape_slots > 0;
}

// Returns a transfer by its number, while that is in the queue.
static inline Transfer *ckpt_spool_queued(const Spool *spool, int64_t number) {
  return &spool->queue[number % SPOOL_QUEUE];
}

// These start and end the thread, if the run has a tape on disk.
bool ckpt_spool_open(ckpt_handle *handle);
void ckpt_spool_close(ckpt_handle *handle);

// Lifts the cap, for the writes that a suspension may still see through.
void ckpt_spool_hurry(ckpt_handle *handle);

// Adds a segment after the others.
bool ckpt_spool_add(ckpt_handle *handle, Segment segment);

// Drops a segment, cancels its writes, and has its file removed.
bool ckpt_spool_discard(ckpt_handle *handle, int64_t index);

// Drops all segments, and waits until their files are gone on every rank. Collective.
bool ckpt_spool_clear(ckpt_handle *handle);

// Returns the index of the first segment that ends after this step, or the count of segments.
int64_t ckpt_spool_search(const Spool *spool, int64_t step);

// Tells whether a segment has this step.
bool ckpt_spool_lists(const Spool *spool, int64_t step);

// Returns how many entries the segments have from this step on.
int64_t ckpt_spool_count(const Spool *spool, int64_t step);

// Returns a step's slot in the ring.
int64_t ckpt_spool_slot(const ckpt_handle *handle, int64_t step);

// Takes in the transfers that have ended, and submits removals. Returns whether the queue has room.
bool ckpt_spool_tend(ckpt_handle *handle);

// Submits the write or the read of a listed step. The queue must have room.
void ckpt_spool_submit(ckpt_handle *handle, TransferKind kind, int64_t step);

// Cancels the transfers of entries, without waiting.
void ckpt_spool_cancel(Spool *spool);

// Cancels them and waits, after which the ring is free.
void ckpt_spool_stop(ckpt_handle *handle);

// Gives the run's one warning of entries that are lost, late or damaged. Collective. `claim` is
// the one that won a vote, or 0 if every rank has the cause already.
bool ckpt_spool_warn(ckpt_handle *handle, int64_t claim, const Failure *cause, int64_t step);

// Adds a sample to an average of about the last `memory`.
void ckpt_average_add(Average *average, double sample, int64_t memory);

#endif
