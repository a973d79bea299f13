// Schanen, Marin, Zhang and Anitescu's two levels. The first sweep sends a snapshot to the disk
// whenever the one before has arrived; the strides between them are reversed in memory.
#include <stdlib.h>

#include "actions.h"
#include "events.h"
#include "strategy.h"
#include "strides.h"

// A stride is not closed before it has this many steps.
static int64_t least_stride(const ckpt_options *options) {
  if (options->stride > 0) return options->stride;
  if (options->min_stride > 0) return options->min_stride;
  // Revolve replays no step twice as long as every state but the last has a snapshot.
  return options->snapshots < INT64_MAX ? options->snapshots + 1 : INT64_MAX;
}

static Span span_of(const ckpt_handle *handle, int64_t first, int64_t end) {
  return (Span){.first = first, .end = end, .snapshots = handle->options.snapshots};
}

static bool begin(ckpt_handle *handle) {
  ckpt_memory_begin_run(&handle->memory, handle->snapshot_bytes);
  if (!ckpt_strides_create(handle)) return false;
  // Memory that the way back is sure to need is better refused now than after the first sweep.
  const int64_t steps = handle->planned_steps, least = least_stride(&handle->options);
  if (steps == CKPT_UNKNOWN_STEPS) return true;
  return ckpt_reserve_span(handle, span_of(handle, 0, least < steps ? least : steps), NULL);
}

static bool is_long_enough(const ckpt_handle *handle, int64_t state) {
  const Strides *strides = handle->strides;
  return state - strides->items[strides->count - 1].start >= least_stride(&handle->options);
}

static void vote_on_transfer(ckpt_handle *handle, int64_t stride, Vote *vote) {
  const Failure *outcome = ckpt_strides_outcome(handle, stride);
  vote->busy = !outcome;
  if (outcome && outcome->status != CKPT_OK) vote->lost = ckpt_claim(handle);
}

// Collective. Warns that a stride's snapshot is lost. Any can be recomputed but that of state 0.
static bool survive_loss(ckpt_handle *handle, int64_t stride, const Vote *vote,
                         const char *consequence) {
  const Failure *outcome = ckpt_strides_outcome(handle, stride);
  Failure cause = outcome ? *outcome : (Failure){0};
  if (!ckpt_share_failure(handle, vote->lost, &cause)) return false;
  if (stride == 0) return ckpt_fail_together(handle, &cause);
  ckpt_event_warning(handle, handle->strides->items[stride].start, &cause, consequence);
  return true;
}

static bool prepare(ckpt_handle *handle, int64_t state, Vote *vote) {
  if (state > 0) {
    const int64_t latest = handle->strides->count - 1;
    const bool fixed = handle->options.stride > 0;
    if (fixed && is_long_enough(handle, state)) ckpt_strides_wait(handle, latest);
    vote_on_transfer(handle, latest, vote);
  }
  return ckpt_strides_reserve(handle);
}

static bool keep(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Strides *strides = handle->strides;
  const int64_t latest = strides->count - 1;
  if (vote->lost && !strides->failing) {
    if (!survive_loss(handle, latest, vote, "the stride grows until a write succeeds"))
      return false;
    strides->failing = true;
  }
  if (state > 0 && (vote->busy || !is_long_enough(handle, state))) return true;
  // A snapshot that is not on every rank's disk is given up only now: had the run ended first, its
  // buffer would have served.
  if (vote->lost) {
    ckpt_strides_discard(handle, latest);
    strides->count--;
  }
  strides->failing = vote->lost != 0;
  ckpt_strides_push(handle, state);
  return true;
}

static bool turn(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  ckpt_report *report = &handle->report;
  if (strides->count == 0) return true;
  ckpt_strides_cancel(handle, strides->count - 1);

  const size_t bytes = (size_t)strides->count * sizeof(int64_t);
  int64_t *lengths = realloc(handle->stride_lengths, bytes);
  if (!lengths) return ckpt_fail_memory(&handle->failure, (double)bytes, "the list of strides");
  handle->stride_lengths = lengths;
  for (int64_t i = strides->count - 1, end = report->steps; i >= 0; i--) {
    const int64_t start = strides->items[i].start;
    int64_t replayed_steps = 0;
    if (!ckpt_reserve_span(handle, span_of(handle, start, end), &replayed_steps)) return false;
    report->predicted_replayed_steps += replayed_steps;
    lengths[i] = end - start;
    end = start;
  }
  report->strides = lengths;
  report->stride_count = strides->count;
  return true;
}

// Collective. Reverses the steps from *end back to the stride's start, and moves *end there. If the
// snapshot is lost it leaves those steps to the stride before.
static bool reverse_stride(ckpt_handle *handle, int64_t stride, int64_t *end) {
  const Strides *strides = handle->strides;
  const Span span = span_of(handle, strides->items[stride].start, *end);
  if (!ckpt_reserve_span(handle, span, NULL) ||
      !ckpt_schedule_start(&handle->schedule, span, &handle->failure))
    return false;
  Vote vote = {0};
  if (stride < strides->count - STRIDE_BUFFERS) {
    ckpt_strides_wait(handle, stride);
    vote_on_transfer(handle, stride, &vote);
  }
  if (!ckpt_vote(handle, &vote)) return false;
  if (vote.lost) return survive_loss(handle, stride, &vote, "recomputing from an earlier snapshot");
  *end = span.first;
  handle->origin = strides->buffers[stride % STRIDE_BUFFERS];
  return ckpt_finish_schedule(handle);
}

static bool reverse(ckpt_handle *handle) {
  int64_t end = handle->report.steps;
  for (int64_t stride = handle->strides->count - 1; stride >= 0; stride--) {
    if (!reverse_stride(handle, stride, &end)) return false;
    ckpt_strides_discard(handle, stride);
    if (stride >= STRIDE_BUFFERS) ckpt_strides_prefetch(handle, stride - STRIDE_BUFFERS);
  }
  return true;
}

const Strategy ckpt_strategy_twolevel = {.begin = begin,
                                         .prepare = prepare,
                                         .keep = keep,
                                         .turn = turn,
                                         .reverse = reverse,
                                         .end = ckpt_strides_destroy};
