/* nekadj's checkpoint library: presents the states of a time-stepping run in reverse order.
 *
 * An adjoint needs the forward states last first, and they rarely all fit in memory. Say where your
 * state lives and how to take and to reverse one step. The library decides what to keep, where to
 * keep it, and what to recompute. Here is dJ/dx(0) for x <- sin(x) and J = x(1000):
 *
 *   typedef struct { double x, adjoint; } Model;
 *
 *   static int step(void *context, int64_t n, bool replay) {
 *     Model *model = context;
 *     model->x = sin(model->x);           // write output only if !replay
 *     return 0;
 *   }
 *
 *   static int reverse(void *context, int64_t n) {
 *     Model *model = context;
 *     model->adjoint *= cos(model->x);    // x is as it was before step n
 *     return 0;
 *   }
 *
 *   Model model = {.x = 1};
 *   ckpt_options options = ckpt_default_options();
 *   options.directory = "checkpoints";
 *   ckpt_callbacks callbacks = {.context = &model, .step = step, .reverse = reverse};
 *   ckpt_region x = {.name = "x", .data = &model.x, .bytes = sizeof model.x,
 *                    .usage = CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE};
 *
 *   ckpt_handle *handle;
 *   ckpt_status status = ckpt_create(&options, &callbacks, &handle);
 *   if (!status) status = ckpt_add_region(handle, &x);
 *   if (!status) status = ckpt_forward(handle, 1000);
 *   model.adjoint = 1;                    // the final state is in place: start the adjoint from it
 *   if (!status) status = ckpt_reverse(handle);
 *   if (status) fprintf(stderr, "%s\n", ckpt_message(handle));
 *   ckpt_destroy(&handle);
 *
 * A step must be a function of its number and the regions, so that a replay gives the same bits:
 * the clock, older time levels and counters all belong in regions. The library never prints or
 * exits, and handles share nothing. Use each from one thread at a time.
 */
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

/* Start from ckpt_default_options(): later versions add members. All ranks give the same values,
 * but for `rank` and, if they like, `directory`. */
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

/* The name is copied. The data must stay in place for the life of the handle. Ranks may have
 * different regions, empty ones, or none. Zero the members that you do not set. */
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

/* Actions are advance, store, restore, tape, untape and reverse, which goes from state n + 1 to n.
 * Transfers are write, read, remove, cancel, fail and wait; each is reported some time after it
 * ended. Every rank gets the same warnings and actions. The strings last only for the call. */
typedef struct {
  ckpt_event_kind kind;
  const char *text; /* the warning, or the name of the action or transfer */
  const char *tier; /* memory or disk; empty where none applies */
  int64_t from_step, to_step;
  double start, seconds; /* since ckpt_forward began, and how long it took */
} ckpt_event;

/* All are called on the caller's thread, in the same order on every rank (`event` apart). Those
 * that return int return 0 for success. Of this library they may call only ckpt_get_report.
 *
 * A rank whose callback fails takes no further step, and waits for the others in `agree`. The call
 * then fails on all ranks with one message, and cannot hang, provided that:
 *
 * - If the callbacks communicate, one that fails does so on every rank in the same call. There is
 *   one exception, because ranks agree after each step of the first sweep: such a step may fail on
 *   some ranks only, once its own communication is over, if `finished` does not communicate.
 * - `agree` fails on every rank or on none, and `event` does not communicate.
 *
 * The library's own failures, of memory or I/O, ask nothing of the callbacks. */
typedef struct {
  void *context;
  int (*step)(void *context, int64_t step, bool replay);
  /* Finds the CKPT_ADJOINT_READS_BEFORE regions as they were before the step, and may overwrite
   * any region that steps write. */
  int (*reverse)(void *context, int64_t step);
  /* Where the step count is unknown: whether this state, 0 included, is the last. It is if any
   * rank says so. */
  bool (*finished)(void *context, int64_t state);
  /* With several ranks: replaces each value by its largest over the ranks. */
  int (*agree)(void *context, int64_t *values, int count);
  /* Optional. */
  void (*event)(void *context, const ckpt_event *event);
} ckpt_callbacks;

/* Of the latest run. Bytes are those of the largest rank. A single-level run is one stride. The
 * list of strides lasts until the next ckpt_forward. */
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

/* Copies its arguments. Fails only for lack of memory or a null argument, which the caller must
 * tell the other ranks: ckpt_forward judges the options, where ranks can agree. */
ckpt_status ckpt_create(const ckpt_options *options, const ckpt_callbacks *callbacks,
                        ckpt_handle **handle);

/* Not between the sweeps. After a failure on any rank, every collective call fails on all. */
ckpt_status ckpt_add_region(ckpt_handle *handle, const ckpt_region *region);

/* Collective. Runs from the present state as state 0, and leaves the final state in place.
 * `steps` may be CKPT_UNKNOWN_STEPS. Drops an earlier run that was not reversed. */
ckpt_status ckpt_forward(ckpt_handle *handle, int64_t steps);

/* Collective. Reverses each step of the latest ckpt_forward, last first. Afterwards the regions
 * that steps write may hold anything, the run's files are gone, and the handle can run again. */
ckpt_status ckpt_reverse(ckpt_handle *handle);

ckpt_report ckpt_get_report(const ckpt_handle *handle);

/* The cause of the latest failure. After a collective call it is the same on every rank. */
const char *ckpt_message(const ckpt_handle *handle);

/* Not collective. Removes this rank's files, and clears the handle, which may be NULL. */
void ckpt_destroy(ckpt_handle **handle);

#ifdef __cplusplus
}
#endif

#endif
