// The directories of a handle's disk tier and archive, which the ranks open, clear and close
// together for a run or a probe. Everything here is collective unless it says otherwise, and may
// fail on this rank alone.
#ifndef CKPT_TIERS_H
#define CKPT_TIERS_H

#include "run/handle.h"

// Makes the directories, and describes them in `disk`, under the run's name if `named`. The caller
// adds the contents and the cap.
bool ckpt_tiers_open(ckpt_handle *handle, bool named, Disk *disk);

// Removes every file of the handle's name; or only those of these keys, if `keys` is not NULL.
bool ckpt_tiers_clear(ckpt_handle *handle, const Key *keys, int64_t key_count);

// Removes the directories that we made, as far as they are empty. Not collective.
void ckpt_tiers_close(const ckpt_handle *handle);

#endif
