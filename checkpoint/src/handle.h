// The handle, which the driver's files share.
#ifndef CKPT_HANDLE_H
#define CKPT_HANDLE_H

#include "memory.h"
#include "regions.h"
#include "schedule.h"

typedef enum { PHASE_IDLE, PHASE_FORWARD, PHASE_BETWEEN_SWEEPS, PHASE_REVERSE } Phase;

struct ckpt_handle {
  ckpt_options options; // with a directory string of our own
  ckpt_callbacks callbacks;
  Regions regions;
  Failure refused_region; // lasts, because a run without that region would be wrong
  Memory memory;

  Failure failure;
  bool failure_is_agreed; // every rank has it, so no more voting is due

  // The present run.
  Phase phase;
  const struct Strategy *strategy; // NULL when there is nothing to release
  int64_t planned_steps;           // or CKPT_UNKNOWN_STEPS
  int64_t run_identity;
  size_t snapshot_bytes, tape_bytes; // on this rank
  double total_snapshot_bytes;       // on all ranks together
  Schedule schedule;
  struct Strides *strides; // twolevel's disk level
  char *origin;            // the snapshot at UNIT_ORIGIN
  size_t buffer_bytes;     // held outside `memory`, for transfers

  // Its record.
  double start_time;
  int64_t reported_state; // the first sweep's steps up to here have had their event,
  double reported_time;   // and the others began then
  int64_t *stride_lengths;
  ckpt_report report;
};

// Releases what the present run holds, its files included. Keeps its report.
void ckpt_end_run(ckpt_handle *handle);

#endif
