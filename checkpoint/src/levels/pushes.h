// Pushes are the first sweep's writes of snapshots to disk, each of which starts a stride. The
// twolevel and resilient strategies make them. Everything here is collective.
#ifndef CKPT_PUSHES_H
#define CKPT_PUSHES_H

#include "levels/strides.h"

// Puts how the latest write and the archive's copy stand in a vote. Not collective.
void ckpt_pushes_watch(ckpt_handle *handle, Vote *vote);

// After that vote, judges each of them that has ended on every rank.
bool ckpt_pushes_judge(ckpt_handle *handle, const Vote *vote);

// Waits for the latest write, judges it, and sets strides->full if another would not fit.
bool ckpt_pushes_settle(ckpt_handle *handle);

// Tells whether the disk is full for good. A third level makes room again. Not collective.
static inline bool ckpt_pushes_have_ended(const ckpt_handle *handle) {
  return handle->strides->full && !handle->budget.has_three_levels;
}

// Starts a stride at the working state, and starts to write its snapshot. The latest write must
// have been judged; if it failed, its stride joins the one before.
bool ckpt_push(ckpt_handle *handle, int64_t state);

// Makes the push of a suspension, even if the disk is full, and waits for it. `loss` says whether
// its write failed.
bool ckpt_push_last(ckpt_handle *handle, int64_t state, Failure *loss);

#endif
