#include "app/output/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  const char *name, *header;
} Layout;

static const Layout HISTORY = {"history.csv", HISTORY_HEADER};
static const Layout ADJOINT = {"adjoint.csv", "step,time,norm"};
static const Layout SCHEDULE = {"schedule.csv", "seconds,action,from_step,to_step,tier"};

static bool open_table(const Tables *tables, Layout layout, TableFilter filter, Table **table,
                       Error *error) {
  const Path path = folder_file(tables->folder, layout.name);
  Pool pool = {0};
  const char *header = pool_format(&pool, "%s%s", layout.header,
                                   table == &tables->history ? tables->instruments->header : "");
  const bool opened = pool_check(&pool, error) && table_close(table, error) &&
                      (tables->folder->found.start == START_RESUMED
                           ? table_continue(path.text, header, filter, table, error)
                           : table_create(path.text, header, table, error));
  pool_free(&pool);
  return opened;
}

static bool note_step(void *step, const char *row) {
  *(int64_t *)step = strtoll(row, NULL, 10);
  return true;
}

static bool note_seconds(void *seconds, const char *row) {
  *(double *)seconds = fmax(*(double *)seconds, strtod(row, NULL));
  return true;
}

bool tables_open(Tables *tables, const Folder *folder, const Instruments *instruments,
                 bool with_gradient, Log *log, Error *error) {
  *tables = (Tables){
      .folder = folder, .instruments = instruments, .log = log, .earlier_reversal = INT64_MAX};
  if (!folder->is_writer) return true;
  const TableFilter states = {note_step, &tables->earlier_state};
  const TableFilter reversals = {note_step, &tables->earlier_reversal};
  const TableFilter events = {note_seconds, &tables->earlier_seconds};
  return open_table(tables, HISTORY, states, &tables->history, error) &&
         (!with_gradient || (open_table(tables, ADJOINT, reversals, &tables->adjoint, error) &&
                             open_table(tables, SCHEDULE, events, &tables->schedule, error)));
}

typedef struct {
  int64_t state, kept;
  Warnings *warnings;
} Cut;

static bool keep_state(void *context, const char *row) {
  Cut *cut = context;
  const bool kept = strtoll(row, NULL, 10) < cut->state;
  cut->kept += kept;
  return kept;
}

static bool keep_reversal(void *context, const char *row) {
  Cut *cut = context;
  char *rest = NULL;
  if (strtoll(row, &rest, 10) < cut->state || !*rest) return false;
  const double time = strtod(rest + 1, &rest);
  if (*rest) warnings_see_adjoint(cut->warnings, time, strtod(rest + 1, NULL));
  cut->kept++;
  return true;
}

void tables_warn_of_lost_rows(Log *log, const char *name, int64_t rows) {
  if (rows > 0)
    log_warning(log,
                "%s has lost %" PRId64 " rows from before the resume; the results do not need them",
                name, rows);
}

// A checkpoint that is gone leaves no other trace.
static void say_redone(const Tables *tables, const char *sweep, int64_t reached, int64_t state) {
  log_warning(tables->log,
              "the %s sweep had reached step %" PRId64 ", but its last whole checkpoint is of step "
              "%" PRId64 "; the steps between are taken again",
              sweep, reached, state);
}

bool tables_cut_history(Tables *tables, int64_t state, Error *error) {
  Cut cut = {.state = state};
  if (!tables->history) return true;
  if (!open_table(tables, HISTORY, (TableFilter){keep_state, &cut}, &tables->history, error))
    return false;
  tables_warn_of_lost_rows(tables->log, HISTORY.name, state - cut.kept);
  if (tables->earlier_state > state) say_redone(tables, "forward", tables->earlier_state, state);
  return true;
}

bool tables_cut_adjoint(Tables *tables, int64_t state, int64_t steps, Warnings *warnings,
                        Error *error) {
  Cut cut = {.state = state, .warnings = warnings};
  if (!tables->adjoint) return true;
  if (!open_table(tables, ADJOINT, (TableFilter){keep_reversal, &cut}, &tables->adjoint, error))
    return false;
  tables_warn_of_lost_rows(tables->log, ADJOINT.name, steps - state - cut.kept);
  if (tables->earlier_reversal < state)
    say_redone(tables, "reverse", tables->earlier_reversal, state);
  return true;
}

void tables_add_state(const Tables *tables, const Sweep *sweep) {
  const Clock *clock = &sweep->state.clock;
  if (tables->history)
    table_row(tables->history,
              "%" PRId64 "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL "%s",
              clock->step, clock->time, sweep->dt, sweep->cfl, sweep->energy,
              tables->instruments->row);
}

void tables_add_reversal(const Tables *tables, const Clock *clock, double norm) {
  if (tables->adjoint)
    table_row(tables->adjoint, "%" PRId64 "," TABLE_REAL "," TABLE_REAL, clock->step, clock->time,
              norm);
}

void tables_add_event(const Tables *tables, const ckpt_event *event) {
  if (tables->schedule)
    table_row(tables->schedule, TABLE_REAL ",%s,%" PRId64 ",%" PRId64 ",%s",
              tables->earlier_seconds + event->start, event->text, event->from_step, event->to_step,
              event->tier);
}

void tables_sync(const Tables *tables) {
  table_sync(tables->history);
  table_sync(tables->adjoint);
  table_sync(tables->schedule);
}

bool tables_close(Tables *tables, Error *error) {
  bool closed = table_close(&tables->schedule, error);
  closed &= table_close(&tables->adjoint, error);
  closed &= table_close(&tables->history, error);
  return closed;
}
