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
 * To survive a kill, in either sweep: set options.name, add `adjoint` as a region with the usage
 * CKPT_ADJOINT_STATE, call ckpt_resume in place of ckpt_forward, and call ckpt_discard once the
 * results are safe. The same program then starts the run or continues it.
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

/* Step n takes state n to state n + 1. A run of N steps has steps 0 to N - 1.
 *
 * Later versions add members to the ends of structs. Start from ckpt_default_options(), and zero
 * what you do not set in the others. */

typedef struct ckpt_handle ckpt_handle;

typedef enum {
  CKPT_OK = 0,
  CKPT_ERROR_ARGUMENT = 1, /* impossible options, regions or order of calls */
  CKPT_ERROR_MEMORY = 2,
  CKPT_ERROR_IO = 3,
  CKPT_ERROR_CALLBACK = 4, /* a callback or a copy function returned nonzero */
  CKPT_ERROR_REPLAY = 5,   /* a replayed step differed from its first run */
  CKPT_ERROR_MISMATCH = 6, /* the files to resume from are those of another problem */
  CKPT_SUSPENDED = 7,      /* the run stopped as asked, and ckpt_resume continues it */
} ckpt_status;

typedef enum {
  CKPT_TWOLEVEL = 0,  /* strides on disk, each reversed in memory */
  CKPT_OFFLINE = 1,   /* memory only; needs the number of steps */
  CKPT_ALL = 2,       /* tapes every step */
  CKPT_ONLINE = 3,    /* memory only; binomial */
  CKPT_RESILIENT = 4, /* binomial, with copies on disk; needs the number of steps */
} ckpt_strategy;

/* How a stride, or an offline run, is reversed. */
typedef enum {
  CKPT_MIXED = 0,   /* snapshots and tape entries share the memory */
  CKPT_REVOLVE = 1, /* snapshots only */
} ckpt_schedule;

typedef enum { CKPT_UNCOMPRESSED = 0, CKPT_LOSSLESS = 1 } ckpt_compression;

typedef enum {
  CKPT_TAPE_IN_MEMORY = 0,
  CKPT_TAPE_ON_DISK = 1, /* twolevel: the disk tier's spare bandwidth and room take entries too */
} ckpt_tape;

typedef enum { CKPT_DOUBLE = 0, CKPT_SINGLE = 1 } ckpt_precision;

/* All ranks give the same values, but for `rank` and, if they like, `directory`, `archive`,
 * `fingerprint`, `arithmetic` and `machine`. None but `tape_precision` changes the gradient. */
typedef struct {
  ckpt_strategy strategy;
  ckpt_schedule schedule;
  int64_t snapshots; /* the schedule's memory on each rank, in snapshots (50) */
  int64_t memory;    /* if not 0, replaces `snapshots`: bytes on each rank, buffers included */

  int64_t stride;       /* twolevel; 0: follow the speed of the disk, between these two: */
  int64_t min_stride;   /* 0: the longest that memory reverses with one replay a step */
  int64_t max_stride;   /* 0: none */
  int64_t max_distance; /* resilient: most steps from one snapshot to the next; 0: any */

  const char *directory; /* the disk tier; made if it is missing */
  const char *archive;   /* a slower tier behind it, or NULL */
  double bandwidth;      /* cap on the slowest tier: bytes a second, all ranks together; 0: none */
  int64_t disk_limit;    /* cap on the bytes kept, all ranks together; 0: what is free */
  int64_t disk_reserve;  /* bytes to leave free for the application's results, all ranks together */
  ckpt_compression compression;

  int rank, ranks; /* (0, 1) */

  /* A twolevel or resilient run that has a name can be resumed, and its files stay until
   * ckpt_discard. Runs that share a directory or an archive need different names. */
  const char *name;
  /* Lines of text that determine the result, such as "viscosity = 0.01". A resume under other lines
   * is refused, with the first that differs. */
  const char *fingerprint;
  /* Text that determines the rounding: the build, the processor. A resume under other text warns,
   * and from then on checks replays by their `norm`, to this relative tolerance (1e-6). */
  const char *arithmetic;
  double tolerance;
  int64_t adjoint_interval; /* also save the adjoint state at multiples of this step; 0: no */

  ckpt_tape tape;
  /* CKPT_SINGLE rounds what the adjoint reads of the regions that are CKPT_HOLDS_DOUBLES, which
   * halves their part of a tape entry. Snapshots, and so the forward run, keep all their bits. */
  ckpt_precision tape_precision;
  /* (2) With 3, the disk tier takes snapshots at its own pace and within `disk_limit`, and the
   * archive copies the newest at its own. A resume then needs only the archive. */
  int levels;
  int ranks_per_file; /* (1) so many ranks of one machine share each file */
  int64_t machine;    /* the same on the ranks of one machine, and no others; 0: by the host name */
} ckpt_options;

/* How a region is used. The library derives from this what it has to save. */
enum {
  CKPT_STEP_READS = 1,           /* a step reads it before writing it */
  CKPT_STEP_WRITES = 2,          /* a step writes it */
  CKPT_ADJOINT_READS_BEFORE = 4, /* reversing a step reads its value from before the step */
  CKPT_ADJOINT_READS_AFTER = 8,  /* or from after it, so that the step must be taped or rerun */
  /* These two serve a resume only, and stand alone. */
  CKPT_ADJOINT_STATE = 16,    /* one reversal hands it to the next; sums of gradients included */
  CKPT_FIRST_RUN_WRITES = 32, /* steps write it unless they are replays: an objective's sum */
  CKPT_HOLDS_DOUBLES = 64,    /* and nothing else, so that `tape_precision` may round it */
};

/* The name is copied. The data must stay in place for the life of the handle. Ranks may have
 * different regions, empty ones, or none. */
typedef struct {
  const char *name;
  void *data;
  size_t bytes;
  unsigned usage;
  /* For data that memcpy cannot reach, such as a GPU's: both or neither. They wait for the device,
   * copy `bytes` bytes from `offset` on, and return 0 once that is done. The library then only
   * passes `data` along. */
  int (*to_host)(void *data, size_t offset, size_t bytes, void *host);
  int (*from_host)(void *data, size_t offset, size_t bytes, const void *host);
} ckpt_region;

typedef enum {
  CKPT_EVENT_WARNING = 0,
  CKPT_EVENT_ACTION = 1,
  CKPT_EVENT_TRANSFER = 2,
} ckpt_event_kind;

/* Actions are advance, store, restore, tape, untape and reverse, which goes from state n + 1 to n.
 * Transfers are write, read, write_final, read_final, write_adjoint, read_adjoint, write_tape,
 * read_tape, move, copy, remove, cancel, fail and wait; each is reported some time after it ended.
 * Every rank gets the same warnings and actions. The strings last only for the call. */
typedef struct {
  ckpt_event_kind kind;
  const char *text; /* the warning, or the name of the action or transfer */
  const char *tier; /* memory, disk or archive; empty where none applies */
  int64_t from_step, to_step;
  double start, seconds; /* since the run began or resumed, and how long it took */
} ckpt_event;

typedef enum { CKPT_FORWARD_SWEEP = 0, CKPT_REVERSE_SWEEP = 1 } ckpt_sweep;

/* What one rank saved, in a job that had another number of ranks. Each such rank's record comes to
 * one present rank, in one of the rounds. It lasts only for the call. */
typedef struct {
  ckpt_sweep sweep; /* forward: a snapshot and the first-run sums; reverse: the adjoint state */
  int64_t state;
  int round, rounds;
  int rank, ranks; /* that saved it; `rank` is -1 if this rank has no record in this round */
  int region_count;
  const ckpt_region *regions; /* their names, sizes and data, which may be unaligned */
} ckpt_record;

/* All are called on the caller's thread, in the same order on every rank (`event` apart). Those
 * that return int return 0 for success. Of this library they may call only ckpt_get_report.
 *
 * The ranks agree between any two calls of step, reverse, flush, resumed, norm and deal. So one of
 * these may fail on some ranks only, once its own communication is over; the library's call then
 * fails on all ranks, with one message. `agree` must fail on every rank or on none, and `finished`,
 * `suspend` and `event` must not communicate. */
typedef struct {
  void *context;
  int (*step)(void *context, int64_t step, bool replay);
  /* Finds the regions that the adjoint reads as they were before or after the step, and may
   * overwrite any region that steps write. NULL makes a run that is never reversed, and keeps only
   * its latest snapshots. */
  int (*reverse)(void *context, int64_t step);
  /* Where the step count is unknown: whether this state, 0 included, is the last. It is if any
   * rank says so. */
  bool (*finished)(void *context, int64_t state);
  /* With several ranks: replaces each value by its largest over the ranks. */
  int (*agree)(void *context, int64_t *values, int count);

  /* The rest are optional, and all but `event` are called only in a run that can be resumed. */
  void (*event)(void *context, const ckpt_event *event);
  /* Asked between steps, in both sweeps. If any rank says yes, the present state is saved and the
   * sweep returns CKPT_SUSPENDED. */
  bool (*suspend)(void *context);
  /* The present state is about to be saved: make the output so far durable, because a resume will
   * not produce it again. */
  int (*flush)(void *context);
  /* The regions have been loaded, and the sweep goes on from `state`: cut back the output, and
   * rebuild what is derived from the regions. Not called for a sweep that starts anew. */
  int (*resumed)(void *context, ckpt_sweep sweep, int64_t state);
  /* A norm of the forward state, from the regions alone; asked about once a stride. Without it, or
   * where it is 0, a run that was resumed under other arithmetic replays its steps unchecked. */
  double (*norm)(void *context);
  /* Lets a run resume on another number of ranks. Called once a round, it sends the record's values
   * to the ranks that now hold them, which put them in their regions. Partial sums are added up,
   * from zero in round 0. The norm and the fingerprint must then be the same on every rank. */
  int (*deal)(void *context, const ckpt_record *record);
} ckpt_callbacks;

/* Of the latest run. Bytes are those of the largest rank. A run without a disk tier is one stride.
 * The list of strides lasts until the next run begins. After a resume the counts of replays are
 * this process's, and the steps that were reversed before it show as one stride. */
typedef struct {
  int64_t steps; /* how far the first sweep came */
  int64_t stride_count;
  const int64_t *strides;
  int64_t replayed_steps;           /* taken after the first sweep ended */
  int64_t predicted_replayed_steps; /* by a dry run of the schedule; ready after the first sweep */
  int64_t snapshot_bytes, tape_bytes, peak_memory_bytes;
  double forward_wait_seconds, reverse_wait_seconds; /* this rank's waits for the I/O thread */
  int64_t reversed_steps;                            /* from the end, earlier processes' included */
  int64_t resumed_state, resumed_adjoint_state;      /* where each sweep went on from, or -1 */
  /* This rank's files so far: their contents, their size on disk, and the I/O thread's time for
   * compressing them. */
  int64_t written_bytes, stored_bytes;
  double compression_seconds;
  int64_t tape_entries_written, tape_entries_read; /* by this rank, on the disk tier */
} ckpt_report;

#define CKPT_UNKNOWN_STEPS (-1)

ckpt_options ckpt_default_options(void);

/* Such as "mixed". Schedules are numbered from 0, and NULL follows the last. */
const char *ckpt_schedule_name(ckpt_schedule schedule);

/* Copies its arguments. Fails only for lack of memory or a null argument, which the caller must
 * tell the other ranks: the collective calls judge the options, where ranks can agree. */
ckpt_status ckpt_create(const ckpt_options *options, const ckpt_callbacks *callbacks,
                        ckpt_handle **handle);

/* Not between the sweeps. After a failure on any rank, every collective call fails on all. */
ckpt_status ckpt_add_region(ckpt_handle *handle, const ckpt_region *region);

/* Collective. Runs from the present state as state 0, and leaves the final state in place.
 * `steps` may be CKPT_UNKNOWN_STEPS, which costs twolevel a stride of replays. Drops the handle's
 * earlier run, and any of the same name. */
ckpt_status ckpt_forward(ckpt_handle *handle, int64_t steps);

/* Collective. The same, and also called with state 0 in place, but skips what the files of the
 * named run have done already. If that run was in its reverse sweep, this only loads the final
 * state, and ckpt_reverse then loads the adjoint state over the one that the caller has started. */
ckpt_status ckpt_resume(ckpt_handle *handle, int64_t steps);

/* Collective. Reverses each step of the latest run, last first. Afterwards the regions that steps
 * write may hold anything, the files of a run without a name are gone, and the handle can run
 * again. */
ckpt_status ckpt_reverse(ckpt_handle *handle);

/* Collective. Ends the handle's run, and removes every file of the run's name, whichever process
 * wrote it and on however many ranks. Call it once the results are safe, or to give up an
 * unfinished run; for that it needs no regions, and no callback but `agree`. */
ckpt_status ckpt_discard(ckpt_handle *handle);

ckpt_report ckpt_get_report(const ckpt_handle *handle);

/* The cause of the latest failure. After a collective call it is the same on every rank. */
const char *ckpt_message(const ckpt_handle *handle);

/* Not collective. Finishes the writes of a named run, or removes this rank's files of another.
 * Clears the handle, which may be NULL. */
void ckpt_destroy(ckpt_handle **handle);

/* The performance model. */

typedef struct {
  int64_t steps;
  double step_seconds, adjoint_step_seconds;
  /* ckpt_probe fills in the next six. The first three are those of the largest rank. */
  int64_t snapshot_bytes, tape_bytes, adjoint_bytes;
  int64_t total_snapshot_bytes; /* all ranks together; 0: `ranks` times the largest */
  bool reruns;                  /* some region is CKPT_ADJOINT_READS_AFTER */
  double bandwidth;             /* of the tiers, uncapped, all ranks together; 0: unlimited */
  bool open_ended;              /* set by the caller: twolevel will be given CKPT_UNKNOWN_STEPS */
  /* And these two. */
  int64_t roundable_bytes; /* of tape_bytes, which is in double precision: CKPT_HOLDS_DOUBLES */
  double disk_bandwidth;   /* with an archive, that of the disk tier alone; 0: unlimited */
} ckpt_workload;

typedef struct {
  int64_t stride, stride_count; /* the longest, and how many */
  int64_t replayed_steps;
  int64_t memory_bytes; /* the peak, on the largest rank */
  int64_t disk_bytes;   /* the peak, before compression, on all ranks and tiers together */
  double forward_seconds, reverse_seconds; /* waits for the disk included */
  double normalized_runtime;               /* reverse over forward */
  char message[256];                       /* the cause of a failure */
  int64_t tape_entries_written;            /* to the disk tier */
  int64_t archive_stride, archive_bytes;   /* with three levels; the latter is part of disk_bytes */
  int64_t file_count;                      /* the peak, if ranks_per_file ranks fit a machine */
} ckpt_prediction;

/* Not collective, and touches no file. Predicts a run from a dry run of its schedule. The options
 * need no directory. */
ckpt_status ckpt_predict(const ckpt_options *options, const ckpt_workload *workload,
                         ckpt_prediction *prediction);

/* Collective, and not between the sweeps. Takes the sizes from the handle's regions. If there is a
 * directory, also times one write of the present state (at most 64 MiB a rank) through the tiers,
 * and removes it again. It needs no callback but `agree`. */
ckpt_status ckpt_probe(ckpt_handle *handle, ckpt_workload *workload);

#ifdef __cplusplus
}
#endif

#endif
