// The I/O thread. It does transfers in the order they were submitted, and sleeps whenever it waits,
// because it shares a core with the solver. It takes no signals, and calls no callback.
#ifndef CKPT_WORKER_H
#define CKPT_WORKER_H

#include "disk.h"

typedef enum { TRANSFER_WRITE, TRANSFER_READ, TRANSFER_REMOVE } TransferKind;

// The submitter owns it, and leaves it and its payload alone until it is done. The payload of a
// write may be read meanwhile.
typedef struct Transfer {
  TransferKind kind;
  const Disk *disk;
  int64_t step;
  char *payload;
  // The outcome:
  Failure failure;
  double start, end;
  // Under the worker's lock:
  bool queued, cancelled;
  struct Transfer *next;
} Transfer;

typedef struct Worker Worker;

bool ckpt_worker_create(Worker **worker, Failure *failure);

// Finishes what is queued first. Accepts NULL.
void ckpt_worker_destroy(Worker **worker);

void ckpt_worker_submit(Worker *worker, Transfer *transfer);
bool ckpt_worker_is_done(Worker *worker, const Transfer *transfer);
void ckpt_worker_wait(Worker *worker, const Transfer *transfer);

// Does not wait. The transfer fails soon, unless it was about to succeed.
void ckpt_worker_cancel(Worker *worker, Transfer *transfer);

#endif
