#include "levels/removals.h"

#include "levels/strides.h"

void ckpt_removals_start(ckpt_handle *handle, TransferKind kind, Key key) {
  Removals *removals = &handle->strides->removals;
  Channel *channel = &removals->channels[removals->count++ % REMOVALS];
  ckpt_channel_start(handle, channel, kind, key, (Header){0});
}

void ckpt_removals_finish(ckpt_handle *handle) {
  for (int i = 0; i < REMOVALS; i++)
    ckpt_channel_wait(handle, &handle->strides->removals.channels[i]);
}

bool ckpt_remove_failed_write(ckpt_handle *handle, TransferKind kind, Key key) {
  ckpt_removals_start(handle, kind, key);
  ckpt_removals_finish(handle);
  return ckpt_vote(handle, NULL);
}
