// One job for an I/O thread: to write, copy, read or remove a record, on whichever tiers that
// involves. A channel describes it, and a worker carries it out.
#ifndef CKPT_TRANSFER_H
#define CKPT_TRANSFER_H

#include "storage/disk.h"

typedef enum {
  TRANSFER_WRITE,
  TRANSFER_READ,
  TRANSFER_COPY,   // to the archive
  TRANSFER_REMOVE, // from every tier,
  TRANSFER_REMOVE_FROM_DISK,
  TRANSFER_REMOVE_FROM_ARCHIVE,
} TransferKind;

typedef struct Transfer {
  TransferKind kind;
  const Disk *disk;
  Key key;
  int64_t step;  // that of the key, but for a tape entry
  Header header; // to write, or that was read
  char *payload;
  // The outcome:
  Failure failure;
  Failure mishap; // that was survived: the archive was not reached, or one of two copies is damaged
  Tier tier;      // that was read, or that the file reached
  Written written;
  double start, on_disk, end;
  double yielded_seconds; // of those, to another worker
  // Under the worker's lock:
  bool queued, cancelled;
  struct Transfer *next;
} Transfer;

// Tells whether it is a write that takes its record on to the archive.
bool ckpt_transfer_moves(const Transfer *transfer);

// Does the transfer on the calling thread, and fills in its outcome.
void ckpt_transfer_carry_out(Transfer *transfer, Pacer pacer);

// Does what had to wait until the transfer had succeeded on every rank: a shared file that was
// moved leaves the disk tier.
void ckpt_transfer_conclude(const Transfer *transfer);

#endif
