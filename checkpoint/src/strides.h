// The disk level of a two-level run: where each stride starts, and where its snapshot is.
//
// Stride k's snapshot passes through buffer k % 2, in both directions. So the last two never have
// to be read back, and the first read has a whole stride to hide behind, however short the last is.
// Nothing here is collective but ckpt_strides_create.
#ifndef CKPT_STRIDES_H
#define CKPT_STRIDES_H

#include "handle.h"
#include "worker.h"

enum { STRIDE_BUFFERS = 2 };

typedef struct {
  int64_t start;
  bool on_disk; // this rank has written its file, and not removed it
} Stride;

typedef struct {
  Transfer transfer; // the latest
  int64_t stride;    // which it was for
  bool open;         // its outcome has not been taken in
} Channel;

typedef struct Strides {
  Stride *items;
  int64_t count, capacity;
  bool failing; // the latest write to be judged failed, and has been warned of
  Disk disk;
  Worker *worker;
  char *buffers[STRIDE_BUFFERS];
  Channel channels[STRIDE_BUFFERS], removal;
} Strides;

// Collective. Sets handle->strides; makes the directory and starts the thread.
bool ckpt_strides_create(ckpt_handle *handle);

// Cancels transfers, and removes our files, and the directory if it is ours. Accepts a handle
// without strides.
void ckpt_strides_destroy(ckpt_handle *handle);

// Makes room for one more stride.
bool ckpt_strides_reserve(ckpt_handle *handle);

// Starts a stride at the working state, and starts to write its snapshot.
void ckpt_strides_push(ckpt_handle *handle, int64_t state);

// Starts to read a stride's snapshot, over that of the stride two later.
void ckpt_strides_prefetch(ckpt_handle *handle, int64_t stride);

// Starts to remove a stride's file, if there is one.
void ckpt_strides_discard(ckpt_handle *handle, int64_t stride);

// These act on the latest transfer of a stride's buffer. The outcome is NULL while it is under way.
void ckpt_strides_wait(ckpt_handle *handle, int64_t stride);
void ckpt_strides_cancel(ckpt_handle *handle, int64_t stride);
const Failure *ckpt_strides_outcome(ckpt_handle *handle, int64_t stride);

#endif
