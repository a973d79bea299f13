#include "support/council.h"

#include <stdlib.h>

void council_init(Council *council, int size) {
  council->size = size;
  pthread_barrier_init(&council->barrier, NULL, (unsigned)size);
}

void council_free(Council *council) {
  pthread_barrier_destroy(&council->barrier);
}

void council_agree(Council *council, int rank, int64_t *values, int count) {
  int64_t largest[512];
  if (count > 512) abort();
  council->offers[rank].values = values;
  council->offers[rank].count = count;
  pthread_barrier_wait(&council->barrier);
  for (int i = 0; i < count; i++) largest[i] = INT64_MIN;
  for (int other = 0; other < council->size; other++) {
    if (council->offers[other].count != count) abort();
    for (int i = 0; i < count; i++)
      if (council->offers[other].values[i] > largest[i])
        largest[i] = council->offers[other].values[i];
  }
  pthread_barrier_wait(&council->barrier);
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

void council_run(const Council *council, void (*function)(void *context, int rank), void *context) {
  const int size = council->size;
  if (size == 1) {
    function(context, 0);
    return;
  }
  Member members[COUNCIL_LIMIT];
  for (int rank = 0; rank < size; rank++) {
    members[rank] = (Member){.function = function, .context = context, .rank = rank};
    if (pthread_create(&members[rank].thread, NULL, run_member, &members[rank]) != 0) abort();
  }
  for (int rank = 0; rank < size; rank++) pthread_join(members[rank].thread, NULL);
}
