// The I/O thread. It does transfers in the order they were submitted, and sleeps whenever it waits,
// because it shares a core with the solver. It takes no signals, and calls no callback.
#ifndef CKPT_WORKER_H
#define CKPT_WORKER_H

#include "storage/transfer.h"

typedef struct Worker Worker;

bool ckpt_worker_create(Worker **worker, Failure *failure);

// Finishes what is queued first.
void ckpt_worker_destroy(Worker **worker);

// The submitter owns the transfer, and leaves it and its payload alone until it is done. The
// payload of a write may be read meanwhile.
void ckpt_worker_submit(Worker *worker, Transfer *transfer);
bool ckpt_worker_is_done(Worker *worker, const Transfer *transfer);
void ckpt_worker_wait(Worker *worker, const Transfer *transfer);

// Does not wait. The transfer fails soon, unless it was about to succeed.
void ckpt_worker_cancel(Worker *worker, Transfer *transfer);

// Lifts the cap for good.
void ckpt_worker_hurry(Worker *worker);

#endif
