#include "adjoint/gradient/trajectory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "sem/redistribution/redistribute.h"

static const double TOLERANCES_A_STRIDE = 1000;

// Parts that are used alike.
typedef struct {
  const char *prefix;
  const StatePart *first;
  unsigned usage;
} Group;

enum { GROUPS = 5 };

typedef struct {
  char text[64];
} RegionName;

static Group group_of(const Trajectory *trajectory, int index) {
  const Sweep *sweep = trajectory->sweep;
  const StateParts *integrals = trajectory->reversal.integrals, *bars = trajectory->reversal.parts;
  const Group groups[GROUPS] = {
      {"", sweep->state.parts.first, CKPT_STEP_READS | CKPT_STEP_WRITES},
      {"sweep_", sweep->parts.first, CKPT_FIRST_RUN_WRITES},
      {"mean_", sweep->means.parts.first, CKPT_FIRST_RUN_WRITES},
      {"objective_", integrals ? integrals->first : NULL, CKPT_FIRST_RUN_WRITES},
      {"adjoint_", bars ? bars->first : NULL, CKPT_ADJOINT_STATE}};
  return groups[index];
}

// The names are in the checkpoint files.
static RegionName name_of(Group group, const StatePart *part) {
  RegionName name;
  snprintf(name.text, sizeof name.text, "%s%s", group.prefix, part->type.name);
  return name;
}

static MPI_Comm comm_of(const Trajectory *trajectory) {
  return trajectory->sweep->flow->space->mesh->comm;
}

// What a callback returns to the library.
static int outcome(Trajectory *trajectory, bool succeeded) {
  trajectory->failed |= !succeeded;
  return !succeeded;
}

// Only the library knows where a run takes up, so the observer sees no state until it has said.
static bool begin(Trajectory *trajectory) {
  if (trajectory->begun) return true;
  trajectory->begun = true;
  return sweep_begin(trajectory->sweep, trajectory->error);
}

static Profiler *profiler_of(const Trajectory *trajectory) {
  return trajectory->sweep->flow->space->mesh->profiler;
}

static int step_again(Trajectory *trajectory, int64_t step) {
  const int timer = profiler_enter(profiler_of(trajectory), PHASE_NAMES[PHASE_REPLAY]);
  const bool stepped =
      flow_step(trajectory->sweep->flow, &trajectory->sweep->state, trajectory->error);
  profiler_leave_step(profiler_of(trajectory), timer, PHASE_REPLAY, step);
  return outcome(trajectory, stepped && watch_poll(&trajectory->watch, trajectory->error));
}

static int step_forward(void *context, int64_t step, bool replay) {
  Trajectory *trajectory = context;
  Sweep *sweep = trajectory->sweep;
  const Reversal *reversal = &trajectory->reversal;
  Error *error = trajectory->error;
  if (replay) return step_again(trajectory, step);
  return outcome(trajectory, begin(trajectory) && sweep_step(sweep, error) &&
                                 (!reversal->see || reversal->see(reversal->context, error)));
}

static int step_back(void *context, int64_t step) {
  Trajectory *trajectory = context;
  const Reversal *reversal = &trajectory->reversal;
  const int timer = profiler_enter(profiler_of(trajectory), PHASE_NAMES[PHASE_ADJOINT]);
  const bool reversed = reversal->step(reversal->context, trajectory->error);
  profiler_leave_step(profiler_of(trajectory), timer, PHASE_ADJOINT, step);
  return outcome(trajectory, reversed && watch_poll(&trajectory->watch, trajectory->error));
}

static int take_up(void *context, ckpt_sweep sweep, int64_t state) {
  (void)state;
  return outcome(context, sweep == CKPT_REVERSE_SWEEP || begin(context));
}

static bool deal_part(Trajectory *trajectory, const ckpt_record *record, const char *name,
                      const StatePart *part) {
  Error *error = trajectory->error;
  const ckpt_region *region = NULL;
  for (int i = 0; i < record->region_count; i++)
    if (strcmp(record->regions[i].name, name) == 0) region = &record->regions[i];
  const size_t saved = region ? region->bytes : 0;
  const size_t expected = redistribute_saved_bytes(&trajectory->share, part);
  const bool fits = saved == expected ||
                    error_set(error, ERROR_INPUT,
                              "the checkpoint of rank %d of %d is of another problem: it has %zu "
                              "bytes of '%s', not %zu",
                              record->rank, record->ranks, saved, name, expected);
  return error_agree(comm_of(trajectory), fits, error) &&
         redistribute_part(&trajectory->share, trajectory->sweep->flow->space, part,
                           region ? region->data : NULL, error);
}

static int deal(void *context, const ckpt_record *record) {
  Trajectory *trajectory = context;
  const Round round = {record->round, record->rounds, record->rank, record->ranks};
  bool dealt = share_begin_round(&trajectory->share, trajectory->sweep->flow->space->mesh, round,
                                 trajectory->error);
  for (int i = 0; i < GROUPS; i++) {
    const Group group = group_of(trajectory, i);
    if ((group.usage == CKPT_ADJOINT_STATE) != (record->sweep == CKPT_REVERSE_SWEEP)) continue;
    for (const StatePart *part = group.first; part && dealt; part = part->next)
      dealt = deal_part(trajectory, record, name_of(group, part).text, part);
  }
  return outcome(trajectory, dealt);
}

static bool is_finished(void *context, int64_t state) {
  (void)state;
  return ((Trajectory *)context)->sweep->finished;
}

static double norm(void *context) {
  const Sweep *sweep = ((Trajectory *)context)->sweep;
  return space_norm(&sweep->flow->operators->whole, sweep->state.values);
}

static int agree_among(void *comm, int64_t *values, int count) {
  return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, *(MPI_Comm *)comm);
}

static int agree(void *context, int64_t *values, int count) {
  mesh_reduce(((Trajectory *)context)->sweep->flow->space->mesh, values, count, MPI_INT64_T,
              MPI_MAX);
  return 0;
}

// Steps have timers of their own. The other actions are copies, and the I/O thread has the
// transfers.
static void profile_event(const Trajectory *trajectory, const ckpt_event *event) {
  if (!profiler_of(trajectory) || event->kind == CKPT_EVENT_WARNING ||
      !strcmp(event->text, "advance") || !strcmp(event->text, "reverse"))
    return;
  const bool background = event->kind == CKPT_EVENT_TRANSFER && strcmp(event->text, "wait") != 0;
  char name[PROFILE_NAME];
  snprintf(name, sizeof name, "checkpoint %s", event->text);
  profiler_add_call(profiler_of(trajectory), background ? THREAD_IO : THREAD_MAIN, name,
                    trajectory->start_seconds + event->start, event->seconds);
}

static void pass_event(void *context, const ckpt_event *event) {
  const TrajectoryObserver *observer = &((Trajectory *)context)->observer;
  profile_event(context, event);
  if (observer->event) observer->event(observer->context, event);
}

static bool ask_to_suspend(void *context) {
  const TrajectoryObserver *observer = &((Trajectory *)context)->observer;
  return observer->suspend && observer->suspend(observer->context);
}

static int flush(void *context) {
  const TrajectoryObserver *observer = &((Trajectory *)context)->observer;
  if (observer->flush) observer->flush(observer->context);
  return 0;
}

// Not collective.
static bool judge(const ckpt_handle *handle, ckpt_status status, Error *error) {
  const bool refused = status == CKPT_ERROR_ARGUMENT || status == CKPT_ERROR_MISMATCH;
  if (status == CKPT_OK) return true;
  error_set(error, refused ? ERROR_INPUT : ERROR_RUN, "checkpointing: %s",
            handle ? ckpt_message(handle) : "out of memory");
  return error_mark_external(error);
}

// A callback that failed has filled in the error, though perhaps on some ranks only.
static bool conclude(Trajectory *trajectory, ckpt_status status, Error *error) {
  return error_agree(comm_of(trajectory), !trajectory->failed, error) &&
         judge(trajectory->checkpoints, status, error);
}

static ckpt_status create(MPI_Comm comm, ckpt_options options, const ckpt_callbacks *callbacks,
                          ckpt_handle **handle) {
  options.rank = parallel_rank(comm);
  options.ranks = parallel_size(comm);
  return ckpt_create(&options, callbacks, handle);
}

// Only arrays over the mesh are worth rounding.
static unsigned usage_of(const Trajectory *trajectory, Group group, const StatePart *part) {
  if (!(group.usage & CKPT_STEP_WRITES && trajectory->reversal.parts &&
        part->type.roles & PART_TAPED))
    return group.usage;
  return group.usage | CKPT_ADJOINT_READS_BEFORE |
         (part->type.kind == PART_NUMBERS ? 0 : CKPT_HOLDS_DOUBLES);
}

static ckpt_status add_regions(const Trajectory *trajectory) {
  ckpt_status status = CKPT_OK;
  for (int i = 0; i < GROUPS; i++) {
    const Group group = group_of(trajectory, i);
    for (const StatePart *part = group.first; part && !status; part = part->next) {
      const RegionName name = name_of(group, part);
      const ckpt_region region = {.name = name.text,
                                  .data = part->data,
                                  .bytes = part->bytes,
                                  .usage = usage_of(trajectory, group, part)};
      status = ckpt_add_region(trajectory->checkpoints, &region);
    }
  }
  return status;
}

// On other ranks an iterative solve stops elsewhere within its tolerance.
static double replay_tolerance(const Operators *operators) {
  double loosest = operators->problem.pressure_tolerance;
  for (int i = 0; i < operators->field_count; i++)
    loosest = fmax(loosest, operators->fields[i].given->tolerance);
  return operators->solver->methods->exact ? 0 : TOLERANCES_A_STRIDE * loosest;
}

bool trajectory_init(Trajectory *trajectory, Sweep *sweep, Reversal reversal, ckpt_options options,
                     Error *error) {
  *trajectory = (Trajectory){.sweep = sweep, .reversal = reversal};
  const ckpt_callbacks callbacks = {.context = trajectory,
                                    .step = step_forward,
                                    .reverse = reversal.step ? step_back : NULL,
                                    .finished = is_finished,
                                    .agree = agree,
                                    .event = pass_event,
                                    .suspend = ask_to_suspend,
                                    .flush = flush,
                                    .resumed = take_up,
                                    .norm = norm,
                                    .deal = deal};
  options.tolerance = fmax(options.tolerance, replay_tolerance(sweep->flow->operators));
  ckpt_status status = create(comm_of(trajectory), options, &callbacks, &trajectory->checkpoints);
  if (!status) status = add_regions(trajectory);
  return error_agree(comm_of(trajectory), judge(trajectory->checkpoints, status, error), error);
}

void trajectory_free(Trajectory *trajectory) {
  ckpt_destroy(&trajectory->checkpoints);
  share_free(&trajectory->share);
}

bool trajectory_forward(Trajectory *trajectory, const double *initial, Error *error) {
  const Flow *flow = trajectory->sweep->flow;
  const int64_t steps = stepping_known_steps(&flow->stepping);
  const bool resume = trajectory->resume;
  trajectory->error = error;
  trajectory->resume = trajectory->failed = trajectory->begun = false;
  if (!sweep_reset(trajectory->sweep, initial, error) || (!resume && !begin(trajectory)))
    return false;
  trajectory->start_seconds = clock_seconds();
  const ckpt_status status = (resume ? ckpt_resume : ckpt_forward)(
      trajectory->checkpoints, steps < 0 ? CKPT_UNKNOWN_STEPS : steps);
  if (status == CKPT_SUSPENDED)
    return begin(trajectory) &&
           error_set(error, ERROR_SUSPENDED, "suspended at step %" PRId64 " of the forward sweep",
                     trajectory->sweep->state.clock.step);
  trajectory->has_stepped |= trajectory->sweep->state.clock.step > 0;
  if (conclude(trajectory, status, error)) return begin(trajectory);
  // A tier that cannot be used at all is bad input.
  if (status == CKPT_ERROR_IO && !resume && !trajectory->has_stepped) error->kind = ERROR_INPUT;
  return false;
}

bool trajectory_reverse(Trajectory *trajectory, Error *error) {
  trajectory->error = error;
  const ckpt_status status = ckpt_reverse(trajectory->checkpoints);
  const ckpt_report report = ckpt_get_report(trajectory->checkpoints);
  profiler_count(profiler_of(trajectory), "checkpoint bytes written", (double)report.stored_bytes);
  if (status != CKPT_SUSPENDED) return conclude(trajectory, status, error);
  return error_set(error, ERROR_SUSPENDED, "suspended at step %" PRId64 " of the reverse sweep",
                   report.steps - report.reversed_steps);
}

bool trajectory_probe(Trajectory *trajectory, ckpt_workload *workload, Error *error) {
  return judge(trajectory->checkpoints, ckpt_probe(trajectory->checkpoints, workload), error);
}

bool trajectory_discard(MPI_Comm comm, ckpt_options options, Error *error) {
  const ckpt_callbacks callbacks = {.context = &comm, .agree = agree_among};
  ckpt_handle *handle = NULL;
  const ckpt_status status = create(comm, options, &callbacks, &handle);
  const bool discarded = error_agree(comm, judge(handle, status, error), error) &&
                         judge(handle, ckpt_discard(handle), error);
  ckpt_destroy(&handle);
  return discarded;
}
