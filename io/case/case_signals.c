#include "io/case/case_signals.h"

#include <math.h>
#include <string.h>

#include "io/case/case_file_calls.h"
#include "io/case/case_private.h"
#include "io/tables/series_read.h"
#include "io/text/text.h"

enum { MOST_KNOTS = 1000000 };

static bool read_window(CaseValue value, const double run[2], double window[2], Error *error) {
  window[0] = run[0];
  window[1] = run[1];
  if (!value.text)
    return (isfinite(run[1]) && run[1] > run[0]) ||
           case_file_refuse(value.file, value.section, "knots", error,
                            "[%s] needs a 'window', as %s", value.section,
                            isfinite(run[1]) ? "the run takes no step"
                                             : "only the run can tell when it ends");
  int count = 0;
  const CaseValue *ends = NULL;
  if (!case_value_list(value, &count, &ends, error)) return false;
  if (count != 2) return case_value_refuse(value, error, "expected 2 numbers, not %d", count);
  return case_value_number(ends[0], &window[0], error) &&
         case_value_number(ends[1], &window[1], error) &&
         (window[1] > window[0] ||
          case_value_refuse(value, error, "its end, %g, must follow its start, %g", window[1],
                            window[0]));
}

// `listed` is how many values are given one by one, which is the default; or 1.
static bool read_count(CaseSignal *self, int64_t listed, Error *error) {
  CaseFile *file = self->source.file;
  const CaseValue knots = case_value(file, self->source.section, "knots");
  int64_t count = listed;
  if ((knots.text || listed < 2) && !case_value_count(knots, 2, MOST_KNOTS, &count, error))
    return false;
  self->signal.knots.count = (int)count;
  self->signal.values = self->values = pool_doubles(&file->pool, count);
  return pool_check(&file->pool, error);
}

// The table's name may stand alone, or in file(...).
static bool find_table(CaseValue value, const char **path, Error *error) {
  FileCall call = {0};
  if (!file_call_next(value.text, &call))
    return !case_text_names_table(value.text) || case_value_path(value, path, error);
  if (call.start > 0 || !call.closed || value.text[call.end])
    return case_value_refuse(value, error, "a table must stand alone, as in file(gust.csv)");
  const char *start = text_skip_blanks(value.text + call.argument);
  const size_t offset = (size_t)(start - value.text);
  FieldName name = {0};
  value.text = text_trimmed(&value.file->pool, start, call.end - 1 - offset);
  if (!case_value_field_name(value, offset, &name, error)) return false;
  *path = name.path;
  return true;
}

static bool read_table(CaseSignal *self, Error *error) {
  const CaseValue source = self->source;
  Pool scratch = {0};
  Series series = {0};
  const bool read = (series_read(self->table, self->signal.name, &scratch, &series, error) ||
                     case_file_blame(source.file, source.section, source.key, error)) &&
                    read_count(self, series.count, error);
  const Knots knots = self->signal.knots;
  self->given = read ? pool_doubles(&source.file->pool, knots.count) : NULL;
  for (int k = 0; self->given && k < knots.count; k++)
    self->given[k] = series_interpolate(&series, knots_time(knots, k));
  pool_free(&scratch);
  return read && pool_check(&source.file->pool, error);
}

static bool read_formulas(CaseSignal *self, Error *error) {
  CaseFile *file = self->source.file;
  int listed = 0;
  const CaseValue *items = NULL;
  if (!case_value_list(self->source, &listed, &items, error) || !read_count(self, listed, error))
    return false;
  const int count = self->signal.knots.count;
  if (listed > 1 && listed != count)
    return case_value_refuse(
        self->source, error,
        "expected one expression of t, or a value for each of the %d knots, not %d values", count,
        listed);
  self->formulas = pool_take(&file->pool, count, sizeof(CaseFormula *));
  if (!self->formulas) return pool_check(&file->pool, error);
  for (int k = 0; k < count; k++) {
    const CaseFormula *formula = self->formulas[k] =
        k < listed ? case_formula_add(items[k], error) : self->formulas[0];
    if (!formula || !case_require_columns_below(self->source, formula->expression, 0, error))
      return false;
    const int other = case_scope_find_signal(file, formula->expression);
    if (other >= 0)
      return case_value_refuse(self->source, error,
                               "a signal cannot depend on a signal, as on '%s'",
                               file->scope.names[other]);
  }
  return true;
}

static bool update(const CaseSignal *self, const double *offsets, Error *error) {
  const Knots knots = self->signal.knots;
  const double *given = self->pinned ? self->pinned : self->given;
  for (int k = 0; k < knots.count; k++) {
    self->source.file->scope.values[SCOPE_TIME] = knots_time(knots, k);
    self->values[k] = (given ? given[k] : expression_value(self->formulas[k]->expression)) +
                      (offsets && self->control >= 0 ? offsets[self->first_offset + k] : 0);
    if (!isfinite(self->values[k]))
      return case_value_refuse(self->source, error, "it is not finite at t = %g",
                               knots_time(knots, k));
  }
  return true;
}

// Adds a weight times the derivatives of a knot's value to the file's bars.
static void reverse_knot(const CaseSignal *self, int knot, double weight) {
  double *time = &self->source.file->scope.values[SCOPE_TIME], now = *time;
  *time = knots_time(self->signal.knots, knot);
  case_formula_reverse(self->formulas[knot], 1, NULL, &weight);
  *time = now;
}

static bool differentiate(void *context, const double *weights, double *slopes, Error *error) {
  const CaseSignal *self = context;
  for (int k = 0; self->moves && !self->pinned && k < self->signal.knots.count; k++)
    reverse_knot(self, k, weights[k]);
  return case_formulas_pull_back(self->source, slopes, error);
}

bool case_signals_read(CaseFile *file, const double run[2], Error *error) {
  CaseSignal *signals = pool_take(&file->pool, file->signal_count, sizeof *signals);
  if (!signals) return pool_check(&file->pool, error);
  for (int i = 0; i < file->signal_count; i++) {
    CaseSignal *self = &signals[i];
    const char *section = case_file_section(file, SIGNAL_PREFIX, i);
    *self = (CaseSignal){{file->scope.names[case_first_signal(file) + i],
                          .differentiate = differentiate, .context = self},
                         case_value(file, section, "values"),
                         .control = -1};
    if (!case_value_require(self->source, error) ||
        !read_window(case_value(file, section, "window"), run, self->signal.knots.window, error) ||
        !find_table(self->source, &self->table, error) ||
        !(self->table ? read_table : read_formulas)(self, error) || !update(self, NULL, error))
      return false;
  }
  file->signals = signals;
  return true;
}

int case_signal_count(const CaseFile *file) {
  return file->signal_count;
}

int case_signal_find(const CaseFile *file, const char *name) {
  const int variable = name[0] ? scope_find(&file->scope, name, strlen(name)) : -1;
  return variable < case_first_signal(file) ? -1 : variable - case_first_signal(file);
}

const Signal *case_signal(const CaseFile *file, int signal) {
  return &file->signals[signal].signal;
}

const char *case_signal_table(const CaseFile *file, int signal) {
  return file->signals[signal].table;
}

void case_signal_choose(CaseFile *file, int signal, int control, size_t first_offset) {
  file->signals[signal].control = control;
  file->signals[signal].first_offset = first_offset;
}

void case_signal_pin(CaseFile *file, int signal, const double *values) {
  file->signals[signal].pinned = values;
}

bool case_signal_follows(const CaseFile *file, int signal) {
  return file->signals[signal].moves;
}

void case_signals_release(CaseFile *file) {
  for (int i = 0; file->signals && i < file->signal_count; i++) {
    file->signals[i].control = -1;
    file->signals[i].moves = false;
  }
}

void case_signals_activate(CaseFile *file) {
  for (int i = 0; file->signals && i < file->signal_count; i++) {
    CaseSignal *self = &file->signals[i];
    for (int k = 0; self->formulas && k < self->signal.knots.count; k++)
      self->moves |= case_formula_is_active(self->formulas[k]);
    file->scope.active[case_first_signal(file) + i] = self->moves || self->control >= 0;
  }
}

bool case_signals_shift(CaseFile *file, const double *offsets, Error *error) {
  for (int i = 0; file->signals && i < file->signal_count; i++)
    if (!update(&file->signals[i], offsets, error)) return false;
  return true;
}

// Only the two knots around the present time count, however many there are.
void case_signals_pull_back(CaseFile *file, double *slopes, const char **culprit) {
  for (int i = 0; file->signals && i < file->signal_count; i++) {
    const CaseSignal *self = &file->signals[i];
    const double bar = file->bars[case_first_signal(file) + i];
    file->bars[case_first_signal(file) + i] = 0;
    if (bar == 0) continue;
    if (self->control >= 0) slopes[self->control] += bar;
    if (self->control >= 0 && !isfinite(bar)) *culprit = self->signal.name;
    if (!self->moves || self->pinned) continue;
    const KnotPlace at = knots_locate(self->signal.knots, file->scope.values[SCOPE_TIME]);
    reverse_knot(self, at.knot, (1 - at.share) * bar);
    reverse_knot(self, at.knot + 1, at.share * bar);
  }
}
