#include "app/output/recorder.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"

bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings,
                   const Instruments *instruments, Suspension suspension, Log *log, Error *error) {
  *recorder =
      (Recorder){.folder = folder,
                 .log = log,
                 .frames = {.folder = folder, .settings = settings, .written_at = clock_seconds()},
                 .warnings = {.log = log, .goal = &settings->goal, .said_cfl = settings->timeless},
                 .suspension = suspension};
  if (!settings->goal.steady) warnings_note_ignored_stops(settings, log);
  const bool opened = tables_open(&recorder->tables, folder, instruments,
                                  settings->has_objective && !settings->goal.steady, log, error);
  if (error_agree(folder->comm, opened, error)) return true;
  error->kind = ERROR_INPUT; // no step has been taken
  return false;
}

bool recorder_close(Recorder *recorder, Error *error) {
  const Folder *folder = recorder->folder;
  if (!folder) return true;
  recorder->folder = NULL;
  return error_agree(folder->comm, tables_close(&recorder->tables, error), error) &&
         frames_finish(&recorder->frames, error);
}

// Collective.
static bool begin_forward(Recorder *recorder, const Sweep *sweep, Error *error) {
  const int64_t state = sweep->state.clock.step;
  recorder->seen_forward = true;
  recorder->progress = progress_start(recorder->log, "forward", progress_of_sweep(sweep));
  if (recorder->folder->found.start != START_RESUMED) return true;
  if (!sweep->finished)
    log_line(recorder->log, "resuming the forward sweep at step %" PRId64, state);
  return error_agree(recorder->folder->comm, tables_cut_history(&recorder->tables, state, error),
                     error) &&
         frames_cut(&recorder->frames, state, error);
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
  const bool stepped = recorder->seen_forward;
  if (stepped)
    note_step(recorder);
  else if (!begin_forward(recorder, sweep, error))
    return false;
  recorder->steps = sweep->state.clock.step;
  instruments_read(recorder->tables.instruments, sweep);
  tables_add_state(&recorder->tables, sweep);
  if (stepped && !frames_see(&recorder->frames, sweep, error)) return false;
  warnings_see_state(&recorder->warnings, sweep);
  progress_report_state(&recorder->progress, sweep);
  if (sweep->finished) recorder->progress = progress_start(recorder->log, "reverse", 0);
  return true;
}

static bool see_steady(void *context, const Sweep *sweep, Error *error) {
  (void)error;
  Recorder *recorder = context;
  instruments_read(recorder->tables.instruments, sweep);
  tables_add_state(&recorder->tables, sweep);
  warnings_see_steady(&recorder->warnings, sweep);
  return true;
}

static bool begin_reverse(Recorder *recorder, int64_t state, Error *error) {
  recorder->seen_reverse = true;
  if (recorder->folder->found.start != START_RESUMED) return true;
  recorder->progress.first_fraction = 1 - (double)state / (double)recorder->steps;
  if (state < recorder->steps)
    log_line(recorder->log, "resuming the reverse sweep at step %" PRId64, state);
  return tables_cut_adjoint(&recorder->tables, state, recorder->steps, &recorder->warnings, error);
}

static bool see_reversal(void *context, const Clock *clock, double norm, Error *error) {
  Recorder *recorder = context;
  if (!recorder->seen_reverse && !begin_reverse(recorder, clock->step + 1, error)) return false;
  note_step(recorder);
  tables_add_reversal(&recorder->tables, clock, norm);
  warnings_see_adjoint(&recorder->warnings, clock->time, norm);
  progress_report_reversal(&recorder->progress, clock, recorder->steps, norm);
  return true;
}

static void see_event(void *context, const ckpt_event *event) {
  Recorder *recorder = context;
  Suspension *suspension = &recorder->suspension;
  if (event->kind == CKPT_EVENT_TRANSFER)
    suspension->longest_transfer = fmax(suspension->longest_transfer, event->seconds);
  if (event->kind == CKPT_EVENT_WARNING)
    log_warning(recorder->log, "%s", event->text);
  else
    tables_add_event(&recorder->tables, event);
}

static bool should_suspend(void *context) {
  return suspension_is_due(&((Recorder *)context)->suspension);
}

static void sync_tables(void *context) {
  tables_sync(&((Recorder *)context)->tables);
}

SweepObserver recorder_of_sweep(Recorder *recorder) {
  return (SweepObserver){recorder->warnings.goal->steady ? see_steady : see_state, recorder};
}

TrajectoryObserver recorder_of_trajectory(Recorder *recorder) {
  if (!recorder->folder->resumable)
    return (TrajectoryObserver){.event = see_event, .context = recorder};
  return (TrajectoryObserver){see_event, should_suspend, sync_tables, recorder};
}

GradientObserver recorder_of_gradient(Recorder *recorder) {
  return (GradientObserver){see_reversal, recorder};
}
