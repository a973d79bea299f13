#include "run/channel.h"

#include "clock.h"
#include "run/events.h"

static void report_write(ckpt_handle *handle, const Transfer *transfer, const char *name) {
  const int64_t step = transfer->key.step;
  handle->report.written_bytes += ckpt_disk_plain_bytes(transfer->disk, transfer->key.kind);
  handle->report.stored_bytes += transfer->written.bytes;
  handle->report.compression_seconds += transfer->written.compression_seconds;
  ckpt_event_transfer(handle, name, TIER_DISK, step, transfer->start, transfer->on_disk);
  if (transfer->disk->last_tier == TIER_DISK) return;
  const char *failed = transfer->cancelled ? "cancel" : "fail";
  ckpt_event_transfer(handle, transfer->tier == TIER_ARCHIVE ? "move" : failed, TIER_ARCHIVE, step,
                      transfer->on_disk, transfer->end);
}

// The transfer is done.
static void report(ckpt_handle *handle, Channel *channel) {
  static const char *const names[][RECORD_ADJOINT + 1] = {
      [TRANSFER_WRITE] = {NULL, "write", "write_final", "write_adjoint"},
      [TRANSFER_READ] = {NULL, "read", "read_final", "read_adjoint"},
      [TRANSFER_REMOVE] = {NULL, "remove", "remove", "remove"}};
  const Transfer *transfer = &channel->transfer;
  if (!channel->unreported) return;
  channel->unreported = false;
  const bool succeeded = transfer->failure.status == CKPT_OK;
  const char *name = names[transfer->kind][transfer->key.kind];
  if (!succeeded) name = transfer->cancelled ? "cancel" : "fail";
  if (succeeded && transfer->kind == TRANSFER_WRITE)
    report_write(handle, transfer, name);
  else if (succeeded || transfer->kind != TRANSFER_REMOVE)
    ckpt_event_transfer(handle, name, transfer->tier, transfer->key.step, transfer->start,
                        transfer->end);
}

void ckpt_channel_wait(ckpt_handle *handle, Channel *channel) {
  if (channel->unreported && !ckpt_worker_is_done(channel->worker, &channel->transfer)) {
    const double start = ckpt_seconds();
    ckpt_worker_wait(channel->worker, &channel->transfer);
    const double end = ckpt_seconds();
    if (handle->phase == PHASE_FORWARD) handle->report.forward_wait_seconds += end - start;
    if (handle->phase == PHASE_REVERSE) handle->report.reverse_wait_seconds += end - start;
    ckpt_event_transfer(handle, "wait", TIER_DISK, channel->transfer.key.step, start, end);
  }
  report(handle, channel);
}

void ckpt_channel_start(ckpt_handle *handle, Channel *channel, TransferKind kind, Key key,
                        Header header) {
  ckpt_channel_wait(handle, channel);
  channel->transfer = (Transfer){.kind = kind,
                                 .disk = channel->transfer.disk,
                                 .key = key,
                                 .header = header,
                                 .payload = channel->buffer};
  channel->unreported = channel->unjudged = true;
  ckpt_worker_submit(channel->worker, &channel->transfer);
}

void ckpt_channel_cancel(Channel *channel) {
  if (channel->unreported) ckpt_worker_cancel(channel->worker, &channel->transfer);
  channel->unjudged = false;
}

void ckpt_channel_watch(ckpt_handle *handle, Channel *channel, Vote *vote) {
  if (!channel->unjudged) return;
  vote->busy = !ckpt_worker_is_done(channel->worker, &channel->transfer);
  if (vote->busy) return;
  report(handle, channel);
  if (channel->transfer.failure.status != CKPT_OK) vote->lost = ckpt_claim(handle);
  if (channel->transfer.mishap.status != CKPT_OK) vote->mishap = ckpt_claim(handle);
}

bool ckpt_channel_judge(ckpt_handle *handle, Channel *channel, const Vote *vote, Failure *loss) {
  const Transfer *transfer = &channel->transfer;
  const bool is_write = transfer->kind == TRANSFER_WRITE;
  channel->unjudged = false;
  *loss = vote->lost ? transfer->failure : (Failure){0};
  if (vote->lost) return ckpt_share_failure(handle, vote->lost, loss);
  if (!vote->mishap || (is_write && channel->stranded)) return true;
  channel->stranded |= is_write;
  return ckpt_warn_together(handle, vote->mishap, transfer->mishap, transfer->key.step,
                            is_write ? "files that cannot be archived stay on the disk tier"
                                     : "using its copy in the archive");
}

bool ckpt_channel_settle(ckpt_handle *handle, Channel *channel, Failure *loss) {
  Vote vote = {0};
  ckpt_channel_wait(handle, channel);
  ckpt_channel_watch(handle, channel, &vote);
  return ckpt_vote(handle, &vote) && ckpt_channel_judge(handle, channel, &vote, loss);
}

bool ckpt_channel_fetch(ckpt_handle *handle, Channel *channel, Key key, Failure *loss) {
  ckpt_channel_start(handle, channel, TRANSFER_READ, key, (Header){0});
  return ckpt_channel_settle(handle, channel, loss);
}
