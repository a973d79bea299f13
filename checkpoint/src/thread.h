// The start of the library's threads, none of which takes a signal.
#ifndef CKPT_THREAD_H
#define CKPT_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

// A thread inherits its signal mask, so there is no moment at which this one could take a signal.
static inline bool ckpt_thread_start(pthread_t *thread, void *(*work)(void *), void *context) {
  sigset_t every, previous;
  sigfillset(&every);
  pthread_sigmask(SIG_SETMASK, &every, &previous);
  const bool started = pthread_create(thread, NULL, work, context) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return started;
}

#endif
