#include "storage/worker.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "clock.h"

struct Worker {
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed; // anything below, or in a queued transfer
  Transfer *queue;        // the first is under way
  bool hurried, stopping;
};

static bool sleep_until(void *context, double time) {
  Worker *worker = context;
  pthread_mutex_lock(&worker->lock);
  for (double now;
       !worker->queue->cancelled && !worker->hurried && (now = ckpt_seconds()) < time;) {
    const double wake = time < now + 3600 ? time : now + 3600; // any cap must fit a time_t
    const time_t seconds = (time_t)wake;
    const struct timespec deadline = {seconds, (long)((wake - (double)seconds) * 1e9)};
    pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline);
  }
  const bool wanted = !worker->queue->cancelled;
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

// A thread inherits its signal mask, so there is no moment at which this one could take a signal.
static bool start_thread(Worker *worker) {
  sigset_t every, previous;
  sigfillset(&every);
  pthread_sigmask(SIG_SETMASK, &every, &previous);
  const bool started = pthread_create(&worker->thread, NULL, serve, worker) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return started;
}

static void free_worker(Worker *worker) {
  pthread_cond_destroy(&worker->changed);
  pthread_mutex_destroy(&worker->lock);
  free(worker);
}

bool ckpt_worker_create(Worker **worker, Failure *failure) {
  Worker *made = calloc(1, sizeof *made);
  if (!made) return ckpt_fail_memory(failure, sizeof *made, "the I/O thread");
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&made->changed, &attributes);
  pthread_condattr_destroy(&attributes);
  pthread_mutex_init(&made->lock, NULL);
  if (!start_thread(made)) {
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

void ckpt_worker_wait(Worker *worker, const Transfer *transfer) {
  pthread_mutex_lock(&worker->lock);
  while (transfer->queued) pthread_cond_wait(&worker->changed, &worker->lock);
  pthread_mutex_unlock(&worker->lock);
}

void ckpt_worker_cancel(Worker *worker, Transfer *transfer) {
  raise_flag(worker, &transfer->cancelled);
}

void ckpt_worker_hurry(Worker *worker) {
  raise_flag(worker, &worker->hurried);
}
