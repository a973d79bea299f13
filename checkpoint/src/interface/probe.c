// Measures what the performance model needs to know of the regions and the tiers.
#include <stdlib.h>

#include "array.h"
#include "interface/lifetime.h"
#include "interface/setup.h"
#include "levels/tiers.h"
#include "run/vote.h"
#include "storage/transfer.h"

enum { PROBE_BYTES = 64 << 20 };

// Collective. The state itself is written, so that compression takes its real time.
static bool time_write(ckpt_handle *handle, char *payload, int64_t bytes, ckpt_workload *workload) {
  Disk disk;
  if (!ckpt_regions_pack_start(&handle->regions, SET_SNAPSHOT, payload, (size_t)bytes,
                               &handle->failure) ||
      !ckpt_tiers_open(handle, false, &disk))
    return false;
  disk.contents[RECORD_STATE].payload_bytes = (size_t)bytes;
  Transfer transfer = {TRANSFER_WRITE, &disk, {RECORD_STATE, 1}, 1, .payload = payload};
  ckpt_transfer_carry_out(&transfer, (Pacer){0});
  for (Tier tier = TIER_DISK; tier <= disk.last_tier; tier++)
    ckpt_layout_remove(&disk, tier, transfer.key);
  handle->failure = transfer.failure.status != CKPT_OK ? transfer.failure : transfer.mishap;
  int64_t nanoseconds[] = {1 + (int64_t)(1e9 * (transfer.end - transfer.start)),
                           1 + (int64_t)(1e9 * (transfer.on_disk - transfer.start))};
  double total;
  if (!ckpt_vote(handle, NULL) || !ckpt_allreduce_max(handle, nanoseconds, 2) ||
      !ckpt_allreduce_sum(handle, bytes, &total))
    return false;
  workload->bandwidth = total / (1e-9 * (double)nanoseconds[0]);
  workload->disk_bandwidth = total / (1e-9 * (double)nanoseconds[1]);
  return true;
}

// Collective.
static void probe(ckpt_handle *handle, ckpt_workload *workload) {
  const Sizes largest = handle->demand.largest;
  workload->snapshot_bytes = largest.snapshot;
  int64_t tapes[] = {ckpt_regions_tape_bytes(&handle->regions, CKPT_DOUBLE),
                     ckpt_regions_tape_bytes(&handle->regions, CKPT_SINGLE)};
  if (!ckpt_allreduce_max(handle, tapes, 2)) return;
  workload->tape_bytes = tapes[0];
  workload->roundable_bytes = 2 * (tapes[0] - tapes[1]);
  workload->adjoint_bytes = largest.adjoint;
  workload->total_snapshot_bytes = (int64_t)handle->total_state_bytes;
  workload->reruns = handle->demand.reruns;
  workload->bandwidth = workload->disk_bandwidth = 0;
  if (!handle->options.directory[0]) return;
  const int64_t bytes = ckpt_min(handle->sizes.snapshot, PROBE_BYTES);
  char *payload = malloc((size_t)bytes + 1);
  if (payload)
    time_write(handle, payload, bytes, workload);
  else
    ckpt_fail_memory(&handle->failure, (double)bytes, "the disk's probe");
  free(payload);
}

ckpt_status ckpt_probe(ckpt_handle *handle, ckpt_workload *workload) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  ckpt_begin_call(handle);
  if (!workload || handle->phase != PHASE_IDLE) {
    ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT,
              "ckpt_probe needs a workload, and cannot come between the sweeps");
  } else {
    ckpt_end_run(handle, END_KEEPING);
    if (ckpt_introduce_ranks(handle, 0)) probe(handle, workload);
  }
  ckpt_vote(handle, NULL);
  if (handle->phase == PHASE_IDLE) ckpt_tiers_close(handle);
  return handle->failure.status;
}
