#include "api/monitor.h"

#include <string.h>

#include "base/vector.h"

enum { STATE_COLUMNS = 5 };

static bool add_row(Monitor *self, const Sweep *sweep, Error *error) {
  const Clock *clock = &sweep->state.clock;
  if (self->rows == self->capacity) {
    double *history = pool_grow(&self->call->pool, self->history, self->columns * sizeof *history,
                                &self->capacity, self->rows);
    if (history) self->history = history;
    if (!pool_agree(&self->call->pool, sweep->flow->space->mesh->comm, error)) return false;
  }
  const double state[STATE_COLUMNS] = {(double)clock->step, clock->time, sweep->dt, sweep->cfl,
                                       sweep->energy};
  double *row = self->history + self->rows++ * self->columns;
  instruments_read(&self->instruments, sweep);
  vector_copy(STATE_COLUMNS, state, row);
  vector_copy(self->instruments.count, self->instruments.values, row + STATE_COLUMNS);
  return true;
}

static bool see_state(void *context, const Sweep *sweep, Error *error) {
  Monitor *self = context;
  Callback *callback = self->callback;
  warnings_see_state(&self->warnings, sweep);
  progress_report_state(&self->progress, sweep);
  if (sweep->finished) self->progress = progress_start(self->warnings.log, "reverse", 0);
  return add_row(self, sweep, error) && watch_poll(&self->watch, error) &&
         (!callback || !(callback->given->summed || sweep->finished) ||
          callback_evaluate(callback, &sweep->state, NULL, error));
}

static bool see_steady(void *context, const Sweep *sweep, Error *error) {
  Monitor *self = context;
  warnings_see_steady(&self->warnings, sweep);
  return add_row(self, sweep, error);
}

static bool see_reversal(void *context, const Clock *clock, double norm, Error *error) {
  (void)error;
  Monitor *self = context;
  warnings_see_adjoint(&self->warnings, clock->time, norm);
  progress_report_reversal(&self->progress, clock, self->rows - 1, norm);
  return true;
}

static void see_event(void *log, const ckpt_event *event) {
  if (event->kind == CKPT_EVENT_WARNING) log_warning(log, "%s", event->text);
}

bool monitor_start(Monitor *self, Call *call, Callback *callback, Error *error) {
  nekadj_case *flow = call->flow;
  Task *task = flow->task;
  Gradient *gradient = task->gradient;
  *self = (Monitor){call, case_watch(flow), callback,
                    .warnings = {.log = &flow->log, .goal = &gradient->design->goal},
                    .progress = progress_start(&flow->log, "forward", 0)};
  task->sweep.observer = (SweepObserver){task->steady ? see_steady : see_state, self};
  gradient->observer = (GradientObserver){see_reversal, self};
  gradient->trajectory.observer = (TrajectoryObserver){.event = see_event, .context = &flow->log};
  gradient->trajectory.watch = self->watch;
  if (task->steady) task->steady->watch = self->watch;
  if (!instruments_init(&self->instruments, &call->pool, task->sweep.flow->space,
                        flow->model.settings, error))
    return false;
  self->columns = STATE_COLUMNS + self->instruments.count;
  return true;
}

void monitor_stop(const Monitor *self) {
  Task *task = self->call->flow->task;
  task->sweep.observer = (SweepObserver){0};
  task->gradient->observer = (GradientObserver){0};
  task->gradient->trajectory.observer = (TrajectoryObserver){0};
}

void monitor_add_history(const Monitor *self) {
  nekadj_result *result = self->call->result;
  char *header = pool_format(&self->call->pool, HISTORY_HEADER "%s", self->instruments.header);
  char *rest = NULL;
  for (int i = 0; header && i < self->columns; i++)
    result_add_list(result, result_name(result, "history", strtok_r(i ? NULL : header, ",", &rest)),
                    self->rows, self->history + i, self->columns);
}
