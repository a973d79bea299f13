#include "levels/spool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "levels/strides.h"
#include "run/events.h"

enum { ENTRIES_AVERAGED = 8 };

// The tape yields to the snapshots' thread, unless that one moves its files to an archive: it then
// spends its time on the archive, and leaves the disk tier idle.
bool ckpt_spool_open(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  Spool *spool = &strides->spool;
  spool->resident = NONE;
  if (!ckpt_spools(handle)) return true;
  spool->queue = calloc(SPOOL_QUEUE, sizeof *spool->queue);
  if (!spool->queue)
    return ckpt_fail_memory(&handle->failure, SPOOL_QUEUE * sizeof *spool->queue, "the tape");
  return ckpt_worker_create(strides->disk.moves_files ? NULL : strides->worker, &spool->worker,
                            &handle->failure);
}

static void drain(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  ckpt_spool_cancel(spool);
  for (ckpt_spool_tend(handle); spool->retired < spool->submitted; ckpt_spool_tend(handle))
    ckpt_await(handle, spool->worker, ckpt_spool_queued(spool, spool->submitted - 1), INFINITY);
}

void ckpt_spool_close(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  drain(handle);
  ckpt_worker_destroy(&spool->worker);
  free(spool->queue);
  free(spool->segments);
  free(spool->discarded);
}

void ckpt_spool_hurry(ckpt_handle *handle) {
  if (ckpt_spools(handle)) ckpt_worker_hurry(handle->strides->spool.worker);
}

bool ckpt_spool_add(ckpt_handle *handle, Segment segment) {
  Spool *spool = &handle->strides->spool;
  handle->vote_is_due = true;
  Segment *segments = ckpt_array_reserve(spool->segments, &spool->capacity, spool->count + 1,
                                         sizeof segment, &handle->failure);
  if (!segments) return false;
  spool->segments = segments;
  segments[spool->count++] = segment;
  return true;
}

bool ckpt_spool_discard(ckpt_handle *handle, int64_t index) {
  Spool *spool = &handle->strides->spool;
  Segment *segment = &spool->segments[index];
  handle->vote_is_due = true;
  int64_t *discarded =
      ckpt_array_reserve(spool->discarded, &spool->discarded_capacity, spool->discarded_count + 1,
                         sizeof *discarded, &handle->failure);
  if (!discarded) return false;
  spool->discarded = discarded;
  discarded[spool->discarded_count++] = segment->first;
  for (int64_t i = spool->retired; i < spool->submitted; i++)
    if (ckpt_spool_queued(spool, i)->key.step == segment->first)
      ckpt_worker_cancel(spool->worker, ckpt_spool_queued(spool, i));
  if (index == --spool->count) spool->is_open = false;
  memmove(segment, segment + 1, (size_t)(spool->count - index) * sizeof *segment);
  return true;
}

bool ckpt_spool_clear(ckpt_handle *handle) {
  const Spool *spool = &handle->strides->spool;
  while (spool->count > 0)
    if (!ckpt_spool_discard(handle, spool->count - 1)) return false;
  drain(handle);
  return ckpt_vote(handle, NULL);
}

// Most searches end at one of the last segments.
int64_t ckpt_spool_search(const Spool *spool, int64_t step) {
  int64_t index = spool->count;
  while (index > 0 && spool->segments[index - 1].end > step) index--;
  return index;
}

bool ckpt_spool_lists(const Spool *spool, int64_t step) {
  const int64_t index = ckpt_spool_search(spool, step);
  return index < spool->count && spool->segments[index].first <= step;
}

int64_t ckpt_spool_count(const Spool *spool, int64_t step) {
  int64_t entries = 0;
  for (int64_t i = ckpt_spool_search(spool, step); i < spool->count; i++)
    entries += spool->segments[i].end - ckpt_max(spool->segments[i].first, step);
  return entries;
}

int64_t ckpt_spool_slot(const ckpt_handle *handle, int64_t step) {
  const Spool *spool = &handle->strides->spool;
  const int64_t slots = handle->budget.tape_slots;
  if (step < spool->gap.first) return slots - 1 - (spool->gap.first - 1 - step) % slots;
  return (step + spool->shift) % slots;
}

void ckpt_average_add(Average *average, double sample, int64_t memory) {
  average->count = ckpt_min(average->count + 1, memory);
  average->value += (sample - average->value) / (double)average->count;
}

static void retire(ckpt_handle *handle, const Transfer *transfer) {
  Spool *spool = &handle->strides->spool;
  ckpt_report_transfer(handle, transfer);
  spool->quiet_steps = 0;
  handle->report.tape_entries_written +=
      transfer->kind == TRANSFER_WRITE && transfer->failure.status == CKPT_OK;
  if (transfer->kind >= TRANSFER_REMOVE || transfer->cancelled) return;
  if (transfer->failure.status != CKPT_OK) {
    if (spool->loss.status != CKPT_OK) return;
    spool->loss = transfer->failure;
    spool->lost_step = transfer->step;
  } else if (transfer->kind == TRANSFER_WRITE) {
    ckpt_average_add(&spool->entry_seconds,
                     transfer->end - transfer->start - transfer->yielded_seconds, ENTRIES_AVERAGED);
  } else if (spool->loss.status == CKPT_OK) {
    spool->arrived = transfer->step;
  }
}

static void submit(ckpt_handle *handle, Transfer transfer) {
  Spool *spool = &handle->strides->spool;
  Transfer *place = ckpt_spool_queued(spool, spool->submitted++);
  transfer.disk = &handle->strides->disk;
  *place = transfer;
  ckpt_worker_submit(spool->worker, place);
}

static bool has_room(const Spool *spool) {
  return spool->submitted - spool->retired < SPOOL_QUEUE;
}

bool ckpt_spool_tend(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  while (spool->retired < spool->submitted &&
         ckpt_worker_is_done(spool->worker, ckpt_spool_queued(spool, spool->retired)))
    retire(handle, ckpt_spool_queued(spool, spool->retired++));
  while (spool->discarded_count > 0 && has_room(spool)) {
    const int64_t first = spool->discarded[--spool->discarded_count];
    submit(handle, (Transfer){TRANSFER_REMOVE_FROM_DISK, .key = {RECORD_TAPE, first}, first});
  }
  return has_room(spool);
}

void ckpt_spool_submit(ckpt_handle *handle, TransferKind kind, int64_t step) {
  const Spool *spool = &handle->strides->spool;
  const Key key = {RECORD_TAPE, spool->segments[ckpt_spool_search(spool, step)].first};
  char *payload = handle->memory.data + ckpt_spool_slot(handle, step) * handle->sizes.tape;
  submit(handle, (Transfer){kind, .key = key, step, .payload = payload});
}

void ckpt_spool_cancel(Spool *spool) {
  for (int64_t i = spool->retired; i < spool->submitted; i++)
    ckpt_worker_cancel(spool->worker, ckpt_spool_queued(spool, i));
}

// Removals may go on, since they touch no slot.
void ckpt_spool_stop(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  ckpt_spool_cancel(spool);
  for (int64_t i = spool->retired; i < spool->submitted; i++)
    if (ckpt_spool_queued(spool, i)->kind < TRANSFER_REMOVE)
      ckpt_await(handle, spool->worker, ckpt_spool_queued(spool, i), INFINITY);
  ckpt_spool_tend(handle);
  spool->loss = (Failure){0};
}

bool ckpt_spool_warn(ckpt_handle *handle, int64_t claim, const Failure *cause, int64_t step) {
  Spool *spool = &handle->strides->spool;
  if (spool->warned) return true;
  spool->warned = true;
  Failure shared = *cause;
  if (claim && !ckpt_share_failure(handle, claim, &shared)) return false;
  ckpt_event_warning(handle, step, &shared, "steps whose tape entries are missing are replayed");
  return true;
}
