#include "strides.h"

#include <stdlib.h>

#include "actions.h"
#include "clock.h"
#include "events.h"
#include "vote.h"

static Channel *channel_of(const ckpt_handle *handle, int64_t stride) {
  return &handle->strides->channels[stride % STRIDE_BUFFERS];
}

// Takes in the outcome of a transfer that is done.
static void close_channel(ckpt_handle *handle, Channel *channel) {
  static const char *const names[] = {
      [TRANSFER_WRITE] = "write", [TRANSFER_READ] = "read", [TRANSFER_REMOVE] = "remove"};
  if (!channel->open) return;
  channel->open = false;
  const Transfer *transfer = &channel->transfer;
  const bool succeeded = transfer->failure.status == CKPT_OK;
  if (succeeded && transfer->kind == TRANSFER_WRITE)
    handle->strides->items[channel->stride].on_disk = true;
  const char *name = succeeded ? names[transfer->kind] : transfer->cancelled ? "cancel" : "fail";
  ckpt_event_transfer(handle, name, transfer->step, transfer->start, transfer->end);
}

static void wait_for(ckpt_handle *handle, Channel *channel) {
  Worker *worker = handle->strides->worker;
  if (!ckpt_worker_is_done(worker, &channel->transfer)) {
    const double start = ckpt_seconds();
    ckpt_worker_wait(worker, &channel->transfer);
    const double end = ckpt_seconds();
    if (handle->phase == PHASE_FORWARD) handle->report.forward_wait_seconds += end - start;
    if (handle->phase == PHASE_REVERSE) handle->report.reverse_wait_seconds += end - start;
    ckpt_event_transfer(handle, "wait", channel->transfer.step, start, end);
  }
  close_channel(handle, channel);
}

static void submit(ckpt_handle *handle, Channel *channel, TransferKind kind, int64_t stride) {
  Strides *strides = handle->strides;
  wait_for(handle, channel);
  const Transfer transfer = {.kind = kind,
                             .disk = &strides->disk,
                             .step = strides->items[stride].start,
                             .payload = strides->buffers[stride % STRIDE_BUFFERS]};
  *channel = (Channel){transfer, stride, .open = true};
  ckpt_worker_submit(strides->worker, &channel->transfer);
}

// Each rank's share of the cap is in proportion to its snapshot, so that all finish together.
static Disk describe_disk(const ckpt_handle *handle) {
  const ckpt_options *options = &handle->options;
  const double bytes = (double)handle->snapshot_bytes;
  const double share = bytes > 0 ? bytes / handle->total_snapshot_bytes : 0;
  return (Disk){.directory = ckpt_directory_survey(options->directory),
                .author = {handle->run_identity, options->rank, options->ranks},
                .regions = handle->regions,
                .bytes_per_second = share * options->bandwidth};
}

bool ckpt_strides_create(ckpt_handle *handle) {
  Failure *failure = &handle->failure;
  Strides *strides = handle->strides = calloc(1, sizeof *strides);
  if (!strides) return ckpt_fail_memory(failure, sizeof *strides, "the list of strides");
  strides->disk = describe_disk(handle);
  const size_t bytes = handle->snapshot_bytes;
  for (int i = 0; i < STRIDE_BUFFERS; i++) {
    strides->buffers[i] = malloc(bytes > 0 ? bytes : 1);
    if (!strides->buffers[i]) return ckpt_fail_memory(failure, (double)bytes, "a snapshot");
    handle->buffer_bytes += bytes;
  }
  // The vote keeps each rank from making the directory until all have seen whether it is there.
  return ckpt_vote(handle, NULL) && ckpt_directory_make(&strides->disk.directory, failure) &&
         ckpt_worker_create(&strides->worker, failure);
}

void ckpt_strides_destroy(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (!strides) return;
  if (strides->worker) {
    for (int i = 0; i < STRIDE_BUFFERS; i++) ckpt_strides_cancel(handle, i);
    for (int i = 0; i < STRIDE_BUFFERS; i++) ckpt_strides_wait(handle, i);
    wait_for(handle, &strides->removal);
    ckpt_worker_destroy(&strides->worker);
  }
  for (int64_t i = 0; i < strides->count; i++)
    if (strides->items[i].on_disk) ckpt_disk_remove(&strides->disk, strides->items[i].start);
  ckpt_directory_unmake(&strides->disk.directory);
  for (int i = 0; i < STRIDE_BUFFERS; i++) free(strides->buffers[i]);
  free(strides->items);
  free(strides);
  handle->strides = NULL;
  handle->origin = NULL;
  handle->buffer_bytes = 0;
}

bool ckpt_strides_reserve(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (strides->count < strides->capacity) return true;
  const int64_t capacity = 2 * strides->capacity + 16;
  const size_t bytes = (size_t)capacity * sizeof(Stride);
  Stride *items = realloc(strides->items, bytes);
  if (!items) return ckpt_fail_memory(&handle->failure, (double)bytes, "the list of strides");
  strides->items = items;
  strides->capacity = capacity;
  return true;
}

void ckpt_strides_push(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  const int64_t stride = strides->count++;
  strides->items[stride] = (Stride){.start = state};
  handle->origin = strides->buffers[stride % STRIDE_BUFFERS];
  ckpt_perform(handle, (Action){ACTION_STORE, state, state, UNIT_ORIGIN});
  submit(handle, channel_of(handle, stride), TRANSFER_WRITE, stride);
}

void ckpt_strides_prefetch(ckpt_handle *handle, int64_t stride) {
  submit(handle, channel_of(handle, stride), TRANSFER_READ, stride);
}

void ckpt_strides_discard(ckpt_handle *handle, int64_t stride) {
  Strides *strides = handle->strides;
  ckpt_strides_wait(handle, stride); // a cancelled write may yet have made a file
  if (!strides->items[stride].on_disk) return;
  strides->items[stride].on_disk = false;
  submit(handle, &strides->removal, TRANSFER_REMOVE, stride);
}

void ckpt_strides_wait(ckpt_handle *handle, int64_t stride) {
  wait_for(handle, channel_of(handle, stride));
}

void ckpt_strides_cancel(ckpt_handle *handle, int64_t stride) {
  ckpt_worker_cancel(handle->strides->worker, &channel_of(handle, stride)->transfer);
}

const Failure *ckpt_strides_outcome(ckpt_handle *handle, int64_t stride) {
  Channel *channel = channel_of(handle, stride);
  if (!ckpt_worker_is_done(handle->strides->worker, &channel->transfer)) return NULL;
  close_channel(handle, channel);
  return &channel->transfer.failure;
}
