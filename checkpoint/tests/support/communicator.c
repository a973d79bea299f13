#include "support/communicator.h"

#include <stdlib.h>

void communicator_init(Communicator *communicator, int size) {
  communicator->size = size;
  pthread_barrier_init(&communicator->barrier, NULL, (unsigned)size);
}

void communicator_free(Communicator *communicator) {
  pthread_barrier_destroy(&communicator->barrier);
}

void communicator_allreduce_max(Communicator *communicator, int rank, int64_t *values, int count) {
  int64_t largest[512];
  if (count > 512) abort();
  communicator->offers[rank].values = values;
  communicator->offers[rank].count = count;
  pthread_barrier_wait(&communicator->barrier);
  for (int i = 0; i < count; i++) largest[i] = INT64_MIN;
  for (int other = 0; other < communicator->size; other++) {
    if (communicator->offers[other].count != count) abort();
    for (int i = 0; i < count; i++)
      if (communicator->offers[other].values[i] > largest[i])
        largest[i] = communicator->offers[other].values[i];
  }
  pthread_barrier_wait(&communicator->barrier);
  for (int i = 0; i < count; i++) values[i] = largest[i];
}

typedef struct {
  pthread_t thread;
  void (*function)(void *context, int rank);
  void *context;
  int rank;
} Member;

static void *run_member(void *context) {
  const Member *member = context;
  member->function(member->context, member->rank);
  return NULL;
}

void communicator_run(const Communicator *communicator, void (*function)(void *context, int rank),
                      void *context) {
  const int size = communicator->size;
  if (size == 1) {
    function(context, 0);
    return;
  }
  Member members[MOST_RANKS];
  for (int rank = 0; rank < size; rank++) {
    members[rank] = (Member){.function = function, .context = context, .rank = rank};
    if (pthread_create(&members[rank].thread, NULL, run_member, &members[rank]) != 0) abort();
  }
  for (int rank = 0; rank < size; rank++) pthread_join(members[rank].thread, NULL);
}
