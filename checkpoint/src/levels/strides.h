// The disk level of two-level checkpointing. A stride is the steps from one snapshot on disk to the
// next. This holds where each starts, and the channels and the thread through which pushes, saves
// and resumes reach their files.
#ifndef CKPT_STRIDES_H
#define CKPT_STRIDES_H

#include "levels/archive.h"
#include "levels/removals.h"
#include "levels/spool.h"

// A run that is never reversed keeps so many snapshots, in case the latest is damaged.
enum { FORWARD_ONLY_KEPT = 2 };

typedef struct {
  int64_t start;
  int64_t bytes; // of this rank's files that count against the disk's limit
  bool whole;    // known to have been written on every rank
  int ranks;     // that wrote it, if they were not as many as now; or 0
} Stride;

// The adjoint state's files.
typedef struct {
  int64_t state;       // of the latest that is whole on every rank, or NONE
  int64_t steps;       // of the run that it belongs to
  int ranks;           // as for a stride
  int64_t noted_state; // the latest at which `due` was brought up to date
  bool due;            // a save is to start as soon as the channel is free
  bool failing;        // the latest save failed, and has been warned of
} Saves;

// See schedule/tail.h.
typedef struct {
  Schedule schedule;
  int64_t first; // state, or NONE
  Cost cost;
  bool is_decided;
} Tail;

typedef struct Strides {
  Stride *items; // those whose files have not been released
  int64_t count, capacity;
  Disk disk;
  Worker *worker;
  Channel states;  // the strides' snapshots pass through this one,
  Channel adjoint; // and the final and the adjoint state through this
  Removals removals;
  Archive archive;
  Spool spool;

  // The first sweep.
  double total_file_bytes; // of one snapshot, on all ranks
  int64_t kept_bytes;      // on this rank
  int64_t pushed;          // the state at which the latest push was due,
  int64_t next_push;       // and at which the next is
  bool failing;            // the latest write to be judged failed, and has been warned of
  bool full;               // there is no room for a push; with two levels there will be none again
  bool was_full;           // and that has been warned of
  uint64_t origin_hash;    // of state 0
  bool has_final;          // the run was resumed from its final state

  // Two snapshots that are still in memory, so that the last strides need not be read back. Each is
  // a state, or NONE.
  int64_t buffered; // in the buffer of `states`, or on its way there
  int64_t spare;    // at the bottom of the schedule's memory, until a schedule or the tape needs it

  Tail tail;
  Saves saves;
} Strides;

// Returns the last stride. There must be one.
static inline Stride *ckpt_strides_latest(const Strides *strides) {
  return &strides->items[strides->count - 1];
}

// Returns the last stride that starts before this state, or NULL.
Stride *ckpt_strides_before(const Strides *strides, int64_t state);

// Adds a stride to the list, in its place.
bool ckpt_strides_insert(ckpt_handle *handle, Stride stride);

// Takes a stride out of the list, so that its steps join the one before. Its files stay.
void ckpt_strides_forget(Strides *strides, Stride *stride);

// Starts to write what the channel's buffer holds.
void ckpt_strides_write(ckpt_handle *handle, Channel *channel, Key key);

// Flushes the application's output, packs a record into the channel's buffer, and starts to write
// it. Collective.
bool ckpt_strides_save(ckpt_handle *handle, Channel *channel, Key key);

// Starts to remove a file, if there is one. A third level keeps its copy.
void ckpt_strides_remove(ckpt_handle *handle, Key key);

// Adds a stride's snapshot, which is now on disk in a file of this size, to kept_bytes.
void ckpt_strides_count_files(Strides *strides, Stride *stride, int64_t file_bytes);

// Starts to remove a stride's files, and takes them out of kept_bytes.
void ckpt_strides_remove_files(ckpt_handle *handle, Stride *stride);

// Drops the strides that start at this state or later, and their files. State 0 stays.
void ckpt_strides_release(ckpt_handle *handle, int64_t state);

// Puts the strides' lengths in the report.
bool ckpt_strides_report(ckpt_handle *handle);

#endif
