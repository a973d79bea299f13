#include "app/recorder.h"

#include <inttypes.h>
#include <math.h>

#include "io/field_file.h"
#include "io/xdmf.h"

#define FRAME_STEM "fields%05d"

static bool create_tables(Recorder *recorder, Error *error) {
  const Folder *folder = recorder->folder;
  if (!table_create(folder_file(folder, "history.csv").text, "step,time,dt,cfl,kinetic_energy",
                    &recorder->history, error))
    return false;
  return !recorder->settings->has_objective ||
         (table_create(folder_file(folder, "adjoint.csv").text, "step,time,norm",
                       &recorder->adjoint, error) &&
          table_create(folder_file(folder, "schedule.csv").text,
                       "seconds,action,from_step,to_step,tier", &recorder->schedule, error));
}

bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings, Log *log,
                   Error *error) {
  *recorder = (Recorder){.folder = folder, .settings = settings, .log = log};
  return error_agree(folder->comm, !folder->keeper || create_tables(recorder, error), error);
}

static bool write_series(const Recorder *recorder, Error *error) {
  Pool pool = {0};
  const char **stems = pool_take(&pool, recorder->frame_count, sizeof *stems);
  for (int i = 0; stems && i < recorder->frame_count; i++)
    stems[i] = pool_format(&pool, FRAME_STEM, i + 1);
  const bool written =
      pool_check(&pool, error) &&
      xdmf_write_series(recorder->folder->path, "series", recorder->frame_count, stems, error);
  pool_free(&pool);
  return written;
}

bool recorder_close(Recorder *recorder, Error *error) {
  const Folder *folder = recorder->folder;
  if (!folder) return true;
  bool closed = !folder->keeper || recorder->frame_count == 0 || write_series(recorder, error);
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
  snprintf(stem, sizeof stem, FRAME_STEM, recorder->frame_count + 1);
  if (!field_file_write(flow->space, recorder->folder->path, stem, state->clock.time,
                        state->clock.step, 2, datasets, error))
    return false;
  recorder->frame_count++;
  return true;
}

static void report_forward(Recorder *recorder, const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->problem.stepping;
  const Clock *clock = &sweep->flow->state.clock;
  const int64_t steps = stepping_known_steps(stepping);
  const bool steady = stepping->stop == STOP_WHEN_STEADY;
  const double fraction = sweep->finished ? 1
                          : steady        ? -1
                          : steps > 0     ? (double)clock->step / (double)steps
                                          : (clock->time - stepping->start_time) /
                                            (stepping->end_time - stepping->start_time);
  char extra[32] = "";
  if (steady && clock->step > 0) snprintf(extra, sizeof extra, "  du/dt %.1e", sweep->change);
  progress_report(&recorder->progress, fraction, "step %" PRId64 "  t %.5g  CFL %.2f%s",
                  clock->step, clock->time, sweep->cfl, extra);
  if (steady && sweep->finished && !(sweep->change < stepping->steady_tolerance))
    log_warning(recorder->log,
                "the flow is not steady after numSteps = %" PRId64
                ": the RMS of du/dt is %.3g, and steadyTol is %g",
                clock->step, sweep->change, stepping->steady_tolerance);
}

static bool see_state(void *context, const Sweep *sweep, Error *error) {
  Recorder *recorder = context;
  const Clock *clock = &sweep->flow->state.clock;
  if (clock->step == 0) recorder->progress = progress_start(recorder->log, "forward");
  recorder->steps = clock->step;
  if (recorder->history)
    table_row(recorder->history,
              "%" PRId64 "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL, clock->step,
              clock->time, sweep->dt, sweep->cfl, sweep->energy);
  if (frame_is_due(recorder->settings, clock) && !write_frame(recorder, sweep->flow, error))
    return false;
  report_forward(recorder, sweep);
  if (sweep->finished) recorder->progress = progress_start(recorder->log, "reverse");
  return true;
}

static void see_reversal(void *context, const Clock *clock, double norm) {
  Recorder *recorder = context;
  if (recorder->adjoint)
    table_row(recorder->adjoint, "%" PRId64 "," TABLE_REAL "," TABLE_REAL, clock->step, clock->time,
              norm);
  progress_report(&recorder->progress, 1 - (double)clock->step / (double)recorder->steps,
                  "step %" PRId64 "  t %.5g  adjoint %.2e", clock->step, clock->time, norm);
}

static void see_event(void *context, const ckpt_event *event) {
  Recorder *recorder = context;
  if (event->kind == CKPT_EVENT_WARNING)
    log_warning(recorder->log, "%s", event->text);
  else if (recorder->schedule)
    table_row(recorder->schedule, TABLE_REAL ",%s,%" PRId64 ",%" PRId64 ",%s", event->start,
              event->text, event->from_step, event->to_step, event->tier);
}

SweepObserver recorder_of_sweep(Recorder *recorder) {
  return (SweepObserver){see_state, recorder};
}

GradientObserver recorder_of_gradient(Recorder *recorder) {
  return (GradientObserver){see_reversal, see_event, recorder};
}
