// One job for the I/O thread: to write, read or remove a record, on whichever tiers that involves.
// A channel describes it, and the worker carries it out.
#ifndef CKPT_TRANSFER_H
#define CKPT_TRANSFER_H

#include "storage/disk.h"

typedef enum { TRANSFER_WRITE, TRANSFER_READ, TRANSFER_REMOVE } TransferKind;

typedef struct Transfer {
  TransferKind kind;
  const Disk *disk;
  Key key;
  Header header; // of a write
  char *payload;
  // The outcome:
  Failure failure;
  Failure mishap; // that was survived: the archive was not reached, or one of two copies is damaged
  Tier tier;      // that was read, or that the file reached
  Written written;
  double start, on_disk, end;
  // Under the worker's lock:
  bool queued, cancelled;
  struct Transfer *next;
} Transfer;

// Does the transfer on the calling thread, and fills in its outcome.
void ckpt_transfer_carry_out(Transfer *transfer, Pacer pacer);

#endif
