// Threads that stand for ranks, and their all-reduce.
#ifndef CKPT_TESTS_COUNCIL_H
#define CKPT_TESTS_COUNCIL_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum { COUNCIL_LIMIT = 5 };

typedef struct {
  int size;
  pthread_barrier_t barrier;
  struct {
    const int64_t *values;
    int count;
  } offers[COUNCIL_LIMIT];
} Council;

void council_init(Council *council, int size);
void council_free(Council *council);

// Replaces each value by its largest. A count of -1 stands for the application's own communication.
// Where MPI would hang or corrupt memory on calls that do not match, this aborts.
void council_agree(Council *council, int rank, int64_t *values, int count);

// Calls the function for every rank at once.
void council_run(const Council *council, void (*function)(void *context, int rank), void *context);

#endif
