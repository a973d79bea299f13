// Divides the ranks into the groups that share files. Only ranks of one machine do, since writes
// from several to one file are not safe on NFS without locks.
#ifndef CKPT_SHARING_H
#define CKPT_SHARING_H

#include "run/handle.h"

// Fills in the disk's group, and this rank's place in its files, from its contents. Collective,
// after a vote.
bool ckpt_share_files(ckpt_handle *handle, Disk *disk);

#endif
