#include "levels/channel.h"

#include <inttypes.h>
#include <math.h>

#include "array.h"
#include "clock.h"
#include "run/events.h"

static void report_write(ckpt_handle *handle, const Transfer *transfer, const char *name) {
  handle->report.written_bytes += ckpt_layout_plain_bytes(transfer->disk, transfer->key.kind);
  handle->report.stored_bytes += transfer->written.bytes;
  handle->report.compression_seconds += transfer->written.compression_seconds;
  ckpt_event_transfer(handle, name, TIER_DISK, transfer->step, transfer->start, transfer->on_disk);
  if (!ckpt_transfer_moves(transfer)) return;
  const char *failed = transfer->cancelled ? "cancel" : "fail";
  ckpt_event_transfer(handle, transfer->tier == TIER_ARCHIVE ? "move" : failed, TIER_ARCHIVE,
                      transfer->step, transfer->on_disk, transfer->end);
}

static const char *name_of(const Transfer *transfer) {
  static const char *const names[][RECORD_KINDS] = {
      [TRANSFER_WRITE] = {NULL, "write", "write_final", "write_adjoint", "write_tape"},
      [TRANSFER_READ] = {NULL, "read", "read_final", "read_adjoint", "read_tape"}};
  if (transfer->failure.status != CKPT_OK) return transfer->cancelled ? "cancel" : "fail";
  if (transfer->kind >= TRANSFER_REMOVE) return "remove";
  return transfer->kind == TRANSFER_COPY ? "copy" : names[transfer->kind][transfer->key.kind];
}

void ckpt_report_transfer(ckpt_handle *handle, const Transfer *transfer) {
  const bool succeeded = transfer->failure.status == CKPT_OK;
  if (succeeded && transfer->kind == TRANSFER_WRITE)
    report_write(handle, transfer, name_of(transfer));
  else if (succeeded || transfer->kind < TRANSFER_REMOVE)
    ckpt_event_transfer(handle, name_of(transfer), transfer->tier, transfer->step, transfer->start,
                        transfer->end);
}

bool ckpt_await(ckpt_handle *handle, Worker *worker, const Transfer *transfer, double deadline) {
  if (ckpt_worker_is_done(worker, transfer)) return true;
  const double start = ckpt_seconds();
  const bool done = ckpt_worker_wait(worker, transfer, deadline);
  const double end = ckpt_seconds();
  if (handle->phase == PHASE_FORWARD) handle->report.forward_wait_seconds += end - start;
  if (handle->phase == PHASE_REVERSE) handle->report.reverse_wait_seconds += end - start;
  ckpt_event_transfer(handle, "wait", TIER_DISK, transfer->step, start, end);
  return done;
}

void ckpt_channel_wait(ckpt_handle *handle, Channel *channel) {
  if (!channel->unreported) return;
  ckpt_await(handle, channel->worker, &channel->transfer, INFINITY);
  channel->unreported = false;
  ckpt_report_transfer(handle, &channel->transfer);
}

void ckpt_channel_start(ckpt_handle *handle, Channel *channel, TransferKind kind, Key key,
                        Header header) {
  ckpt_channel_wait(handle, channel);
  channel->transfer = (Transfer){.kind = kind,
                                 .disk = channel->transfer.disk,
                                 .key = key,
                                 .step = key.step,
                                 .header = header,
                                 .payload = channel->buffer};
  channel->unreported = channel->unjudged = true;
  ckpt_worker_submit(channel->worker, &channel->transfer);
}

void ckpt_channel_cancel(Channel *channel) {
  if (channel->unreported) ckpt_worker_cancel(channel->worker, &channel->transfer);
  channel->unjudged = false;
}

void ckpt_channel_watch(ckpt_handle *handle, Channel *channel, TransferStatus *status) {
  if (!channel->unjudged) return;
  status->busy = !ckpt_worker_is_done(channel->worker, &channel->transfer);
  if (status->busy) return;
  ckpt_channel_wait(handle, channel);
  status->lost = ckpt_claim(handle, &channel->transfer.failure);
  status->mishap = ckpt_claim(handle, &channel->transfer.mishap);
}

bool ckpt_channel_judge(ckpt_handle *handle, Channel *channel, TransferStatus status,
                        Failure *loss) {
  const Transfer *transfer = &channel->transfer;
  const bool is_write = transfer->kind == TRANSFER_WRITE;
  channel->unjudged = false;
  *loss = status.lost ? transfer->failure : (Failure){0};
  if (status.lost) return ckpt_share_failure(handle, status.lost, loss);
  if (!status.mishap) ckpt_transfer_conclude(transfer);
  if (!status.mishap || (is_write && channel->stranded)) return true;
  channel->stranded |= is_write;
  return ckpt_warn_together(handle, status.mishap, transfer->mishap, transfer->key.step,
                            is_write ? UNARCHIVED : "using its copy in the archive");
}

bool ckpt_compare_jobs(ckpt_handle *handle, const Header *header, int64_t step, JobRange *jobs,
                       Failure *loss) {
  int64_t ends[] = {jobs->latest, jobs->minus_earliest};
  if (header) {
    const int64_t job = ckpt_max(header->words[WORD_INEXACT], 0);
    ends[0] = ckpt_max(ends[0], job);
    ends[1] = ckpt_max(ends[1], -job);
  }
  if (!ckpt_allreduce_max(handle, ends, 2)) return false;
  *jobs = (JobRange){ends[0], ends[1]};
  if (jobs->latest != -jobs->minus_earliest)
    ckpt_fail(loss, CKPT_ERROR_IO,
              "the ranks' checkpoints of state %" PRId64 " are from different jobs", step);
  return true;
}

bool ckpt_channel_settle(ckpt_handle *handle, Channel *channel, Failure *loss) {
  Vote vote = {0};
  ckpt_channel_wait(handle, channel);
  ckpt_channel_watch(handle, channel, &vote.transfer);
  if (!ckpt_vote(handle, &vote) || !ckpt_channel_judge(handle, channel, vote.transfer, loss))
    return false;
  const Transfer *transfer = &channel->transfer;
  JobRange jobs = ckpt_no_jobs();
  return loss->status != CKPT_OK || transfer->kind != TRANSFER_READ || !handle->checks.inexact ||
         ckpt_compare_jobs(handle, &transfer->header, transfer->step, &jobs, loss);
}

bool ckpt_channel_fetch(ckpt_handle *handle, Channel *channel, Key key, Failure *loss) {
  ckpt_channel_start(handle, channel, TRANSFER_READ, key, (Header){0});
  return ckpt_channel_settle(handle, channel, loss);
}
