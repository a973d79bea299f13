// An I/O thread, which makes a run's transfers asynchronous. It does them in the order that they
// were submitted, and sleeps whenever it waits, because it shares a core with the solver. It takes
// no signals, and calls no callback.
#ifndef CKPT_WORKER_H
#define CKPT_WORKER_H

#include "storage/transfer.h"

typedef struct Worker Worker;

// Starts the thread. It moves no data while the worker that it `yields_to` has work. That one may
// be NULL, and must otherwise outlive it.
bool ckpt_worker_create(Worker *yields_to, Worker **worker, Failure *failure);

// Finishes what is queued, and ends the thread, if there is one.
void ckpt_worker_destroy(Worker **worker);

// Queues a transfer. The submitter owns the transfer, and leaves it and its payload alone until it
// is done. The payload of a write may be read meanwhile.
void ckpt_worker_submit(Worker *worker, Transfer *transfer);

// Tells, without waiting, whether a transfer has ended.
bool ckpt_worker_is_done(Worker *worker, const Transfer *transfer);

// Waits until a transfer has ended, or ckpt_seconds() has reached the deadline, which may be
// infinite. Returns whether it has ended.
bool ckpt_worker_wait(Worker *worker, const Transfer *transfer, double deadline);

// Cancels a transfer without waiting. It fails soon, unless it was about to succeed.
void ckpt_worker_cancel(Worker *worker, Transfer *transfer);

// Lifts the cap on the bandwidth, and stops yielding, for good.
void ckpt_worker_hurry(Worker *worker);

#endif
