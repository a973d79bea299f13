#include "app/recorder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/results.h"
#include "io/field_file.h"
#include "io/xdmf.h"

typedef struct {
  const char *name, *header;
} Layout;

static const Layout HISTORY = {"history.csv", "step,time,dt,cfl,kinetic_energy"};
static const Layout ADJOINT = {"adjoint.csv", "step,time,norm"};
static const Layout SCHEDULE = {"schedule.csv", "seconds,action,from_step,to_step,tier"};

static bool is_resumed(const Recorder *recorder) {
  return recorder->folder->found.start == START_RESUMED;
}

static bool open_table(const Recorder *recorder, Layout layout, TableFilter filter, Table **table,
                       Error *error) {
  const Path path = folder_file(recorder->folder, layout.name);
  return table_close(table, error) &&
         (is_resumed(recorder) ? table_continue(path.text, layout.header, filter, table, error)
                               : table_create(path.text, layout.header, table, error));
}

static bool keep_and_note_step(void *step, const char *row) {
  *(int64_t *)step = strtoll(row, NULL, 10);
  return true;
}

static bool keep_event(void *context, const char *row) {
  Recorder *recorder = context;
  recorder->earlier_seconds = fmax(recorder->earlier_seconds, strtod(row, NULL));
  return true;
}

static bool open_tables(Recorder *recorder, Error *error) {
  const TableFilter states = {keep_and_note_step, &recorder->earlier_state};
  const TableFilter reversals = {keep_and_note_step, &recorder->earlier_reversal};
  const TableFilter events = {keep_event, recorder};
  return open_table(recorder, HISTORY, states, &recorder->history, error) &&
         (!recorder->settings->has_objective ||
          (open_table(recorder, ADJOINT, reversals, &recorder->adjoint, error) &&
           open_table(recorder, SCHEDULE, events, &recorder->schedule, error)));
}

bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings,
                   Suspension suspension, Log *log, Error *error) {
  *recorder = (Recorder){.folder = folder,
                         .settings = settings,
                         .log = log,
                         .warnings = {.log = log},
                         .suspension = suspension,
                         .earlier_reversal = INT64_MAX};
  if (error_agree(folder->comm, !folder->keeper || open_tables(recorder, error), error))
    return true;
  error->kind = ERROR_INPUT; // no step has been taken
  return false;
}

// The user may have taken frames away, to make room.
static bool write_series(const Recorder *recorder, Error *error) {
  Pool pool = {0};
  const char **stems = pool_take(&pool, recorder->last_frame, sizeof *stems);
  int count = 0;
  for (int frame = 1; stems && frame <= recorder->last_frame; frame++) {
    const char *name = pool_format(&pool, RESULTS_FRAME ".h5", frame);
    if (name && access(folder_file(recorder->folder, name).text, F_OK) == 0)
      stems[count++] = pool_format(&pool, RESULTS_FRAME, frame);
  }
  const bool written = pool_check(&pool, error) && xdmf_write_series(recorder->folder->path.text,
                                                                     "series", count, stems, error);
  pool_free(&pool);
  return written;
}

bool recorder_close(Recorder *recorder, Error *error) {
  const Folder *folder = recorder->folder;
  if (!folder) return true;
  bool closed = !folder->keeper || recorder->last_frame == 0 || write_series(recorder, error);
  closed &= table_close(&recorder->schedule, error);
  closed &= table_close(&recorder->adjoint, error);
  closed &= table_close(&recorder->history, error);
  recorder->folder = NULL;
  return error_agree(folder->comm, closed, error);
}

static bool frame_is_due(const Settings *settings, const Clock *clock) {
  const WriteRule rule = settings->write;
  if (clock->step == 0) return false;
  if (rule.every_time == 0) return rule.every_steps > 0 && clock->step % rule.every_steps == 0;
  // A step that ends on a multiple of the interval reaches it, whichever way it was rounded.
  const double since =
      clock->time - settings->problem.stepping.start_time + 1e-6 * settings->problem.stepping.dt;
  return floor(since / rule.every_time) > floor((since - clock->dt[1]) / rule.every_time);
}

static bool write_frame(Recorder *recorder, const Flow *flow, Error *error) {
  const FlowState *state = &flow->state;
  const Dataset datasets[] = {
      {"/final/velocity", DATASET_VELOCITY, state->velocity, 1},
      {"/final/pressure", DATASET_PRESSURE, state->pressure, flow->problem.density}};
  char stem[32];
  snprintf(stem, sizeof stem, RESULTS_FRAME, recorder->last_frame + 1);
  if (!field_file_write(flow->space, recorder->folder->path.text, stem, state->clock.time,
                        state->clock.step, 2, datasets, error))
    return false;
  recorder->last_frame++;
  return true;
}

// Negative if it is unknown.
static double forward_fraction(const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->problem.stepping;
  const Clock *clock = &sweep->flow->state.clock;
  const int64_t steps = stepping_known_steps(stepping);
  if (sweep->finished) return 1;
  if (stepping->stop == STOP_WHEN_STEADY) return -1;
  if (steps > 0) return (double)clock->step / (double)steps;
  return (clock->time - stepping->start_time) / (stepping->end_time - stepping->start_time);
}

static void report_forward(Recorder *recorder, const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->problem.stepping;
  const Clock *clock = &sweep->flow->state.clock;
  const bool steady = stepping->stop == STOP_WHEN_STEADY;
  char extra[32] = "";
  if (steady && clock->step > 0) snprintf(extra, sizeof extra, "  du/dt %.1e", sweep->change);
  progress_report(&recorder->progress, forward_fraction(sweep),
                  "step %" PRId64 "  t %.5g  CFL %.2f%s", clock->step, clock->time, sweep->cfl,
                  extra);
  if (steady && sweep->finished && !(sweep->change < stepping->steady_tolerance))
    log_warning(recorder->log,
                "the flow is not steady after numSteps = %" PRId64
                ": the RMS of du/dt is %.3g, and steadyTol is %g",
                clock->step, sweep->change, stepping->steady_tolerance);
}

// A table's rows, up to the step at which its sweep takes up.
typedef struct {
  Recorder *recorder;
  int64_t step, kept;
} Cut;

static bool keep_state(void *context, const char *row) {
  Cut *cut = context;
  const bool kept = strtoll(row, NULL, 10) < cut->step;
  cut->kept += kept;
  return kept;
}

static bool keep_reversal(void *context, const char *row) {
  Cut *cut = context;
  char *rest = NULL;
  if (strtoll(row, &rest, 10) <= cut->step || !*rest) return false;
  const double time = strtod(rest + 1, &rest);
  if (*rest) warnings_see_adjoint(&cut->recorder->warnings, time, strtod(rest + 1, NULL));
  cut->kept++;
  return true;
}

static void check_whole(const Cut *cut, Layout layout, int64_t wanted) {
  if (cut->kept < wanted)
    log_warning(cut->recorder->log,
                "%s has lost %" PRId64 " rows from before the resume; the results do not need them",
                layout.name, wanted - cut->kept);
}

// A checkpoint that is gone leaves no other trace.
static void say_redone(const Recorder *recorder, const char *sweep, int64_t reached, int64_t step) {
  log_warning(recorder->log,
              "the %s sweep had reached step %" PRId64
              ", but its last whole checkpoint is of step %" PRId64
              "; the steps between are taken again",
              sweep, reached, step);
}

static bool cut_forward(Recorder *recorder, int64_t step, Error *error) {
  Cut cut = {recorder, step, 0};
  if (!open_table(recorder, HISTORY, (TableFilter){keep_state, &cut}, &recorder->history, error))
    return false;
  check_whole(&cut, HISTORY, step);
  if (recorder->earlier_state > step)
    say_redone(recorder, "forward", recorder->earlier_state, step);
  return results_trim_frames(recorder->folder->path.text, step, &recorder->last_frame, error);
}

// Collective.
static bool begin_forward(Recorder *recorder, const Sweep *sweep, Error *error) {
  const Folder *folder = recorder->folder;
  const int64_t step = sweep->flow->state.clock.step;
  recorder->seen_forward = true;
  recorder->progress = progress_start(recorder->log, "forward", forward_fraction(sweep));
  if (!is_resumed(recorder)) return true;
  if (!sweep->finished)
    log_line(recorder->log, "resuming the forward sweep at step %" PRId64, step);
  if (!error_agree(folder->comm, !folder->keeper || cut_forward(recorder, step, error), error))
    return false;
  MPI_Bcast(&recorder->last_frame, 1, MPI_INT, 0, folder->comm);
  return true;
}

static void note_step(Recorder *recorder) {
  recorder->suspension.progressed = true;
  if (recorder->folder->resumable || recorder->said_unsuspendable || !suspension_is_signalled())
    return;
  recorder->said_unsuspendable = true;
  log_warning(recorder->log, "ignoring SIGUSR1, because this run cannot be resumed");
}

// The state at which a sweep takes up has its frame already.
static bool see_state(void *context, const Sweep *sweep, Error *error) {
  Recorder *recorder = context;
  const Clock *clock = &sweep->flow->state.clock;
  const bool first = !recorder->seen_forward;
  if (first && !begin_forward(recorder, sweep, error)) return false;
  if (!first) note_step(recorder);
  recorder->steps = clock->step;
  if (recorder->history)
    table_row(recorder->history,
              "%" PRId64 "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL, clock->step,
              clock->time, sweep->dt, sweep->cfl, sweep->energy);
  if (!first && frame_is_due(recorder->settings, clock) &&
      !write_frame(recorder, sweep->flow, error))
    return false;
  warnings_see_state(&recorder->warnings, sweep);
  report_forward(recorder, sweep);
  if (sweep->finished) recorder->progress = progress_start(recorder->log, "reverse", 0);
  return true;
}

static double reverse_fraction(const Recorder *recorder, int64_t state) {
  return 1 - (double)state / (double)recorder->steps;
}

static bool begin_reverse(Recorder *recorder, int64_t step, Error *error) {
  recorder->seen_reverse = true;
  if (!is_resumed(recorder) || !recorder->folder->keeper) return true;
  recorder->progress.first_fraction = reverse_fraction(recorder, step + 1);
  if (step + 1 < recorder->steps)
    log_line(recorder->log, "resuming the reverse sweep at step %" PRId64, step + 1);
  Cut cut = {recorder, step, 0};
  if (!open_table(recorder, ADJOINT, (TableFilter){keep_reversal, &cut}, &recorder->adjoint, error))
    return false;
  if (recorder->earlier_reversal <= step)
    say_redone(recorder, "reverse", recorder->earlier_reversal, step + 1);
  check_whole(&cut, ADJOINT, recorder->steps - step - 1);
  return true;
}

static bool see_reversal(void *context, const Clock *clock, double norm, Error *error) {
  Recorder *recorder = context;
  if (!recorder->seen_reverse && !begin_reverse(recorder, clock->step, error)) return false;
  note_step(recorder);
  if (recorder->adjoint)
    table_row(recorder->adjoint, "%" PRId64 "," TABLE_REAL "," TABLE_REAL, clock->step, clock->time,
              norm);
  warnings_see_adjoint(&recorder->warnings, clock->time, norm);
  progress_report(&recorder->progress, reverse_fraction(recorder, clock->step),
                  "step %" PRId64 "  t %.5g  adjoint %.2e", clock->step, clock->time, norm);
  return true;
}

static void see_event(void *context, const ckpt_event *event) {
  Recorder *recorder = context;
  Suspension *suspension = &recorder->suspension;
  if (event->kind == CKPT_EVENT_TRANSFER)
    suspension->longest_transfer = fmax(suspension->longest_transfer, event->seconds);
  if (event->kind == CKPT_EVENT_WARNING)
    log_warning(recorder->log, "%s", event->text);
  else if (recorder->schedule)
    table_row(recorder->schedule, TABLE_REAL ",%s,%" PRId64 ",%" PRId64 ",%s",
              recorder->earlier_seconds + event->start, event->text, event->from_step,
              event->to_step, event->tier);
}

static bool should_suspend(void *context) {
  return suspension_is_due(&((Recorder *)context)->suspension);
}

static void sync_tables(void *context) {
  const Recorder *recorder = context;
  table_sync(recorder->history);
  table_sync(recorder->adjoint);
  table_sync(recorder->schedule);
}

SweepObserver recorder_of_sweep(Recorder *recorder) {
  return (SweepObserver){see_state, recorder};
}

TrajectoryObserver recorder_of_trajectory(Recorder *recorder) {
  if (!recorder->folder->resumable)
    return (TrajectoryObserver){.event = see_event, .context = recorder};
  return (TrajectoryObserver){see_event, should_suspend, sync_tables, recorder};
}

GradientObserver recorder_of_gradient(Recorder *recorder) {
  return (GradientObserver){see_reversal, recorder};
}
