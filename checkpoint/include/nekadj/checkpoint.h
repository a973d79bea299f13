/* nekadj's checkpoint library: presents the states of a time-stepping run in reverse order. */
#ifndef NEKADJ_CHECKPOINT_H
#define NEKADJ_CHECKPOINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Step n takes state n to state n + 1. A run of N steps has steps 0 to N - 1. */

typedef struct ckpt_handle ckpt_handle;

typedef enum {
  CKPT_OK = 0,
  CKPT_ERROR_ARGUMENT = 1, /* impossible options, regions or order of calls */
  CKPT_ERROR_MEMORY = 2,
  CKPT_ERROR_IO = 3,
  CKPT_ERROR_CALLBACK = 4, /* a callback returned nonzero */
} ckpt_status;

typedef enum { CKPT_TWOLEVEL = 0, CKPT_OFFLINE = 1, CKPT_ALL = 2 } ckpt_strategy;

typedef enum { CKPT_REVOLVE = 1 } ckpt_schedule;

/* Start from ckpt_default_options(): later versions add members. */
typedef struct {
  ckpt_strategy strategy;
  ckpt_schedule schedule;
  int64_t snapshots;     /* memory, in snapshots (50) */
  int64_t stride;        /* 0: follow the speed of the disk */
  int64_t min_stride;    /* 0: the longest that memory reverses with one replay a step */
  const char *directory; /* the disk tier; made if it is missing */
  double bandwidth;      /* bytes a second, all ranks together; 0: no cap */
  int rank, ranks;       /* (0, 1) */
} ckpt_options;

/* How steps use a region. */
enum {
  CKPT_STEP_READS = 1,           /* a step reads it before writing it */
  CKPT_STEP_WRITES = 2,          /* a step writes it */
  CKPT_ADJOINT_READS_BEFORE = 4, /* reversing a step reads its value from before the step */
};

typedef struct {
  const char *name;
  void *data;
  size_t bytes;
  unsigned usage;
} ckpt_region;

typedef enum {
  CKPT_EVENT_WARNING = 0,
  CKPT_EVENT_ACTION = 1,
  CKPT_EVENT_TRANSFER = 2,
} ckpt_event_kind;

typedef struct {
  ckpt_event_kind kind;
  const char *text; /* the warning; or advance, store, tape, restore, reverse, write, read, ... */
  const char *tier; /* memory or disk; empty where none applies */
  int64_t from_step, to_step;
  double start, seconds; /* since ckpt_forward began, and how long it took */
} ckpt_event;

/* All are called on the caller's thread. Those that return int return 0 for success. */
typedef struct {
  void *context;
  int (*step)(void *context, int64_t step, bool replay);
  int (*reverse)(void *context, int64_t step);
  /* Where the step count is unknown: whether this state, 0 included, is the last. */
  bool (*finished)(void *context, int64_t state);
  /* With several ranks: replaces each value by its largest over the ranks. */
  int (*agree)(void *context, int64_t *values, int count);
  /* Optional. */
  void (*event)(void *context, const ckpt_event *event);
} ckpt_callbacks;

/* Of the latest run. Bytes are those of the largest rank. */
typedef struct {
  int64_t steps;
  int64_t stride_count;
  const int64_t *strides;
  int64_t replayed_steps;           /* taken after the first sweep ended */
  int64_t predicted_replayed_steps; /* by a dry run of the schedule; ready after ckpt_forward */
  int64_t snapshot_bytes, tape_bytes, peak_memory_bytes;
  double forward_wait_seconds, reverse_wait_seconds; /* this rank's waits for the I/O thread */
} ckpt_report;

#define CKPT_UNKNOWN_STEPS (-1)

ckpt_options ckpt_default_options(void);

/* Fails only for lack of memory: ckpt_forward judges the options, where ranks can agree. */
ckpt_status ckpt_create(const ckpt_options *options, const ckpt_callbacks *callbacks,
                        ckpt_handle **handle);
ckpt_status ckpt_add_region(ckpt_handle *handle, const ckpt_region *region);

/* Collective. Runs from the present state as state 0, and leaves the final state in place. */
ckpt_status ckpt_forward(ckpt_handle *handle, int64_t steps);

/* Collective. Reverses each step of the latest ckpt_forward, last first. */
ckpt_status ckpt_reverse(ckpt_handle *handle);

ckpt_report ckpt_get_report(const ckpt_handle *handle);

/* The cause of the latest failure. After a collective call it is the same on every rank. */
const char *ckpt_message(const ckpt_handle *handle);

void ckpt_destroy(ckpt_handle **handle);

#ifdef __cplusplus
}
#endif

#endif
