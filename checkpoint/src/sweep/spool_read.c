#include "sweep/spool_read.h"

#include "array.h"
#include "clock.h"
#include "levels/strides.h"
#include "sweep/actions.h"

// No segment is given up for a shorter wait, however quick its replay would be.
static const double LEAST_PATIENCE_SECONDS = 1;

enum { STEPS_AVERAGED = 64 };

static bool is_resident(const Spool *spool, int64_t step) {
  return spool->resident != NONE && step >= spool->resident;
}

int64_t ckpt_spool_reach(const Spool *spool, int64_t state) {
  if (is_resident(spool, state - 1)) state = spool->resident;
  for (int64_t i = ckpt_min(ckpt_spool_search(spool, state - 1), spool->count - 1);
       i >= 0 && spool->segments[i].end >= state; i--)
    state = ckpt_min(state, spool->segments[i].first);
  return state;
}

// Drops the reads that are under way, so that the next is that of the step before this state.
static void restart(ckpt_handle *handle, int64_t state) {
  Spool *spool = &handle->strides->spool;
  ckpt_spool_stop(handle);
  spool->gap = (Segment){0};
  spool->arrived = state;
  spool->next_read = state - 1;
}

void ckpt_spool_begin_reverse(ckpt_handle *handle) {
  const Spool *spool = &handle->strides->spool;
  restart(handle, spool->resident == NONE ? handle->adjoint_state : spool->resident);
}

// The slot of a step before the gap must be clear of the gap's replay, and of the entries from the
// gap's end up to this state, which are still to be reversed.
static bool is_free_beyond_gap(const ckpt_handle *handle, int64_t state, int64_t step) {
  const Spool *spool = &handle->strides->spool;
  const int64_t slots = handle->budget.tape_slots, slot = ckpt_spool_slot(handle, step);
  return spool->gap.first - step <= slots &&
         (double)(slot * handle->sizes.tape) >= spool->gap_bytes &&
         (slot + slots - ckpt_spool_slot(handle, spool->gap.end)) % slots >= state - spool->gap.end;
}

static bool is_free(const ckpt_handle *handle, int64_t state, int64_t step, double floor_bytes) {
  if (step < handle->strides->spool.gap.first) return is_free_beyond_gap(handle, state, step);
  return state - step <= handle->budget.tape_slots &&
         (double)(ckpt_spool_slot(handle, step) * handle->sizes.tape) >= floor_bytes;
}

void ckpt_spool_read_ahead(ckpt_handle *handle, int64_t state, double floor_bytes) {
  Spool *spool = &handle->strides->spool;
  while (ckpt_spool_tend(handle)) {
    if (spool->next_read + 1 == spool->gap.end) spool->next_read = spool->gap.first - 1;
    if (!ckpt_spool_lists(spool, spool->next_read) ||
        !is_free(handle, state, spool->next_read, floor_bytes))
      return;
    ckpt_spool_submit(handle, TRANSFER_READ, spool->next_read--);
  }
}

// Finds the next gap in the tape, and the memory that its replay will take, so that the entries
// before it can be read meanwhile. If that fails, this rank only reads them later.
static void plan_gap(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  const int64_t end = ckpt_spool_reach(spool, handle->adjoint_state);
  const Stride *stride = ckpt_strides_before(handle->strides, end);
  if (end == handle->adjoint_state || !stride || !ckpt_spool_lists(spool, stride->start - 1) ||
      !ckpt_schedule_start(&handle->schedule, (Span){.first = stride->start, .end = end},
                           &(Failure){0}))
    return;
  spool->gap = (Segment){stride->start, end};
  spool->gap_bytes =
      ckpt_schedule_dry_run(&handle->schedule, handle->sizes.snapshot, handle->sizes.tape).bytes;
}

static bool discard_from(ckpt_handle *handle, int64_t step) {
  const Spool *spool = &handle->strides->spool;
  while (spool->count > 0 && spool->segments[spool->count - 1].first >= step)
    if (!ckpt_spool_discard(handle, spool->count - 1)) return false;
  return true;
}

// The next entry gets the top slot, which a schedule needs least.
bool ckpt_spool_skip_to(ckpt_handle *handle, int64_t state) {
  if (!ckpt_spools(handle)) return true;
  Spool *spool = &handle->strides->spool;
  spool->resident = NONE;
  spool->shift = handle->budget.tape_slots - state % handle->budget.tape_slots;
  if (state == 0 || state != spool->gap.first) restart(handle, state);
  spool->gap = (Segment){0};
  spool->next_read = ckpt_min(spool->next_read, state - 1);
  return discard_from(handle, state);
}

// Waits for an entry for as long as the patience lasts, and returns why it has not come, if so.
static Failure await_entry(ckpt_handle *handle, int64_t step, double *patience) {
  Spool *spool = &handle->strides->spool;
  const double start = ckpt_seconds();
  Failure late = {0};
  while (spool->arrived > step && spool->loss.status == CKPT_OK) {
    if (!ckpt_await(handle, spool->worker, ckpt_spool_queued(spool, spool->retired),
                    start + *patience)) {
      ckpt_fail(&late, CKPT_ERROR_IO, "the disk is too slow to bring the tape back");
      break;
    }
    ckpt_spool_read_ahead(handle, step + 1, 0);
  }
  *patience -= ckpt_seconds() - start;
  if (spool->arrived <= step) return (Failure){0};
  return late.status == CKPT_OK ? spool->loss : late;
}

// Collective. Waits until every rank has a listed entry, or else drops its segment.
static bool fetch(ckpt_handle *handle, int64_t step, double *patience, bool *has_come) {
  Spool *spool = &handle->strides->spool;
  const Failure loss = await_entry(handle, step, patience);
  Vote vote = {.claim = ckpt_claim(handle, &loss)};
  if (!ckpt_vote(handle, &vote)) return false;
  *has_come = !vote.claim;
  handle->report.tape_entries_read += *has_come;
  if (!*has_come) restart(handle, step + 1);
  return *has_come || (ckpt_spool_warn(handle, vote.claim, &loss, step) &&
                       ckpt_spool_discard(handle, ckpt_spool_search(spool, step)));
}

static bool reverse(ckpt_handle *handle, int64_t step) {
  const double start = ckpt_seconds();
  if (!ckpt_reverse_from_tape(handle, step, ckpt_spool_slot(handle, step))) return false;
  ckpt_average_add(&handle->strides->spool.step_seconds, ckpt_seconds() - start, STEPS_AVERAGED);
  return discard_from(handle, step);
}

// The patience is how long a late entry is waited for. Each step that comes from the tape adds the
// time that its replay would have taken.
bool ckpt_spool_play(ckpt_handle *handle) {
  const Spool *spool = &handle->strides->spool;
  double patience = LEAST_PATIENCE_SECONDS;
  plan_gap(handle);
  for (int64_t step = handle->adjoint_state - 1;
       is_resident(spool, step) || ckpt_spool_lists(spool, step); step--) {
    bool has_come = true;
    ckpt_spool_read_ahead(handle, step + 1, 0);
    patience += spool->step_seconds.value;
    if (!is_resident(spool, step) && !fetch(handle, step, &patience, &has_come)) return false;
    if (!has_come) return true;
    if (!reverse(handle, step)) return false;
  }
  return true;
}
