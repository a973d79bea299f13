// Threads that stand for ranks, and their all-reduce.
#ifndef CKPT_TESTS_COMMUNICATOR_H
#define CKPT_TESTS_COMMUNICATOR_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_RANKS = 5 };

typedef struct {
  int size;
  pthread_barrier_t barrier;
  struct {
    const int64_t *values;
    int count;
  } offers[MOST_RANKS];
} Communicator;

void communicator_init(Communicator *communicator, int size);
void communicator_free(Communicator *communicator);

// Replaces each value by its largest. A count of -1 stands for the application's own communication.
// Where MPI would hang or corrupt memory on calls that do not match, this aborts.
void communicator_allreduce_max(Communicator *communicator, int rank, int64_t *values, int count);

// Calls the function for every rank at once.
void communicator_run(const Communicator *communicator, void (*function)(void *context, int rank),
                      void *context);

#endif
