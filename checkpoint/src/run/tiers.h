// The directories of a handle, and its files in them. Everything here is collective, and may fail
// on this rank alone.
#ifndef CKPT_TIERS_H
#define CKPT_TIERS_H

#include "run/handle.h"

// Makes the directories, and describes them with the run's name, if it has one, and without
// contents or a cap.
bool ckpt_tiers_open(ckpt_handle *handle, bool named, Disk *disk);

// Removes every file of the handle's name.
bool ckpt_tiers_clear(ckpt_handle *handle);

// Not collective. Removes the directories that we made, as far as they are empty.
void ckpt_tiers_close(const ckpt_handle *handle);

#endif
