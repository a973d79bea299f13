// The disk tier: one file for each snapshot of each rank. File names carry the run's identity, so
// nothing that another run or program wrote is ever replaced or removed.
#ifndef CKPT_DISK_H
#define CKPT_DISK_H

#include "directory.h"
#include "record.h"

// Constant during a run, so both threads may read it.
typedef struct {
  Directory directory;
  Author author;
  Regions regions;         // borrowed, for their names and sizes
  double bytes_per_second; // this rank's share of the cap; 0: none
} Disk;

// How a transfer keeps to the cap, and learns that it is no longer wanted.
typedef struct {
  void *context;
  // Sleeps until ckpt_seconds() reaches `time`. Returns false, at once, if the transfer is
  // cancelled.
  bool (*sleep_until)(void *context, double time);
} Pacer;

// Leaves either a whole file or none.
bool ckpt_disk_write(const Disk *disk, int64_t step, const char *payload, Pacer pacer,
                     Failure *failure);

// Succeeds only if the payload is what ckpt_disk_write was given.
bool ckpt_disk_read(const Disk *disk, int64_t step, char *payload, Pacer pacer, Failure *failure);

void ckpt_disk_remove(const Disk *disk, int64_t step);

#endif
