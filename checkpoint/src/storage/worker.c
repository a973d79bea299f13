#include "storage/worker.h"

#include <stdlib.h>
#include <time.h>

#include "clock.h"
#include "thread.h"

// How often a worker that yields looks whether the other has finished.
static const double YIELD_SECONDS = 5e-4;

struct Worker {
  pthread_t thread;
  Worker *yields_to;
  pthread_mutex_t lock;   // is taken before that of `yields_to`
  pthread_cond_t changed; // anything below, or in a queued transfer
  Transfer *queue;        // the first is under way
  bool hurried, stopping;
};

// Under the lock. Sleeps until something changes, or at most until that time.
static void doze(Worker *worker, double time) {
  const double now = ckpt_seconds(), wake = time < now + 3600 ? time : now + 3600; // fits a time_t
  const time_t seconds = (time_t)wake;
  const struct timespec deadline = {seconds, (long)((wake - (double)seconds) * 1e9)};
  pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline);
}

static bool has_work(Worker *worker) {
  pthread_mutex_lock(&worker->lock);
  const bool busy = worker->queue != NULL;
  pthread_mutex_unlock(&worker->lock);
  return busy;
}

static bool sleep_until(void *context, double time) {
  Worker *worker = context;
  pthread_mutex_lock(&worker->lock);
  Transfer *transfer = worker->queue;
  while (!transfer->cancelled && !worker->hurried) {
    const double now = ckpt_seconds();
    if (now < time) {
      doze(worker, time);
    } else if (worker->yields_to && has_work(worker->yields_to)) {
      doze(worker, now + YIELD_SECONDS);
      transfer->yielded_seconds += ckpt_seconds() - now;
    } else {
      break;
    }
  }
  const bool wanted = !transfer->cancelled;
  pthread_mutex_unlock(&worker->lock);
  return wanted;
}

static void *serve(void *context) {
  Worker *worker = context;
  pthread_mutex_lock(&worker->lock);
  while (worker->queue || !worker->stopping) {
    Transfer *transfer = worker->queue;
    if (!transfer) {
      pthread_cond_wait(&worker->changed, &worker->lock);
      continue;
    }
    pthread_mutex_unlock(&worker->lock);
    ckpt_transfer_carry_out(transfer, (Pacer){worker, sleep_until});
    pthread_mutex_lock(&worker->lock);
    worker->queue = transfer->next;
    transfer->queued = false;
    pthread_cond_broadcast(&worker->changed);
  }
  pthread_mutex_unlock(&worker->lock);
  return NULL;
}

static void free_worker(Worker *worker) {
  pthread_cond_destroy(&worker->changed);
  pthread_mutex_destroy(&worker->lock);
  free(worker);
}

bool ckpt_worker_create(Worker *yields_to, Worker **worker, Failure *failure) {
  Worker *made = calloc(1, sizeof *made);
  if (!made) return ckpt_fail_memory(failure, sizeof *made, "the I/O thread");
  made->yields_to = yields_to;
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&made->changed, &attributes);
  pthread_condattr_destroy(&attributes);
  pthread_mutex_init(&made->lock, NULL);
  if (!ckpt_thread_start(&made->thread, serve, made)) {
    free_worker(made);
    return ckpt_fail(failure, CKPT_ERROR_MEMORY, "cannot start the checkpoints' I/O thread");
  }
  *worker = made;
  return true;
}

static void raise_flag(Worker *worker, bool *flag) {
  pthread_mutex_lock(&worker->lock);
  *flag = true;
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
}

void ckpt_worker_destroy(Worker **worker) {
  if (!*worker) return;
  raise_flag(*worker, &(*worker)->stopping);
  pthread_join((*worker)->thread, NULL);
  free_worker(*worker);
  *worker = NULL;
}

void ckpt_worker_submit(Worker *worker, Transfer *transfer) {
  pthread_mutex_lock(&worker->lock);
  Transfer **last = &worker->queue;
  while (*last) last = &(*last)->next;
  *last = transfer;
  transfer->next = NULL;
  transfer->queued = true;
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
}

bool ckpt_worker_is_done(Worker *worker, const Transfer *transfer) {
  pthread_mutex_lock(&worker->lock);
  const bool done = !transfer->queued;
  pthread_mutex_unlock(&worker->lock);
  return done;
}

bool ckpt_worker_wait(Worker *worker, const Transfer *transfer, double deadline) {
  pthread_mutex_lock(&worker->lock);
  while (transfer->queued && ckpt_seconds() < deadline) doze(worker, deadline);
  const bool done = !transfer->queued;
  pthread_mutex_unlock(&worker->lock);
  return done;
}

void ckpt_worker_cancel(Worker *worker, Transfer *transfer) {
  raise_flag(worker, &transfer->cancelled);
}

void ckpt_worker_hurry(Worker *worker) {
  raise_flag(worker, &worker->hurried);
}
