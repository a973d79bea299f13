// The keys of one measured term, in [OBJECTIVE] or in a section of its own.
#include <math.h>

#include "io/case/case_integrand.h"
#include "io/case/case_signals.h"
#include "io/case/case_stored.h"
#include "io/tables/history_read.h"
#include "io/text/text.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_fields.h"

typedef struct {
  Settings *settings;
  Term *term;
  TermSource *source;
  TermNumbers *numbers; // as the case gives them
} Reader;

static const Choice INSTANTS[] = {{"start", AT_START}, {"end", AT_END}, {NULL, 0}};

static CaseValue value_of(const Reader *reader, const char *key) {
  return case_value(reader->settings->file, reader->source->section, key);
}

static int components_of(const Reader *reader) {
  return problem_field(&reader->settings->problem, reader->term->field)->components;
}

static bool read_type(const Reader *reader, Error *error) {
  enum { MOST_TYPES = 16 };
  Choice choices[MOST_TYPES] = {{0}};
  for (int i = 0; TERM_TYPES[i]; i++) choices[i] = (Choice){TERM_TYPES[i]->name, i};
  int chosen = 0;
  if (!case_value_choice(value_of(reader, "type"), choices, &chosen, error)) return false;
  const TermType *type = reader->term->type = TERM_TYPES[chosen];
  reader->term->timing = type->timing;
  const struct {
    const char *key;
    bool taken;
  } keys[] = {{"field", type->takes & TAKES_FIELD},
              {"weight", type->takes & TAKES_WEIGHT},
              {"window", type->timing == OVER_TIME},
              {"target", type->takes & (TAKES_TARGET | TAKES_CONTROL)},
              {"boundary", type->takes & (TAKES_DIRECTION | TAKES_INTEGRAND)},
              {"direction", type->takes & TAKES_DIRECTION},
              {"integrand", type->takes & TAKES_INTEGRAND},
              {"at", type->takes & TAKES_INTEGRAND},
              {"control", type->takes & TAKES_CONTROL},
              {"smoothness", type->takes & TAKES_CONTROL}};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (!keys[i].taken && value_of(reader, keys[i].key).text)
      return case_value_refuse(value_of(reader, keys[i].key), error,
                               "it has no meaning for type = %s", type->name);
  return true;
}

static bool follow_list(CaseValue value, int wanted, double *numbers, Error *error) {
  int count = 0;
  const CaseValue *items = NULL;
  if (!case_value_list(value, &count, &items, error)) return false;
  if (count != wanted)
    return case_value_refuse(value, error, "expected %d numbers, not %d", wanted, count);
  for (int i = 0; i < count; i++)
    if (!case_formulas_follow(items[i], &numbers[i], error)) return false;
  return true;
}

static bool read_window(const Reader *reader, Error *error) {
  const CaseValue value = value_of(reader, "window");
  const Stepping *stepping = &reader->settings->stepping;
  double *window = reader->numbers->window;
  if (value.text && !follow_list(value, 2, window, error)) return false;
  if (window[1] <= window[0])
    return case_value_refuse(value, error, "its end, %g, must follow its start, %g", window[1],
                             window[0]);
  return reader->settings->goal.steady ||
         fmin(window[1], settings_end_time(stepping)) > fmax(window[0], stepping->start_time) ||
         case_value_refuse(value.text ? value : value_of(reader, "type"), error,
                           "the time integral is empty: the run goes from t = %g to %g",
                           stepping->start_time, settings_end_time(stepping));
}

static bool read_boundary(const Reader *reader, Error *error) {
  return settings_read_boundary_name(reader->settings, value_of(reader, "boundary"),
                                     &reader->term->boundary, error);
}

static bool read_surface(const Reader *reader, Error *error) {
  const CaseValue direction = value_of(reader, "direction");
  double *along = reader->numbers->direction;
  return read_boundary(reader, error) &&
         (!direction.text || follow_list(direction, reader->settings->dimension, along, error)) &&
         (along[0] != 0 || along[1] != 0 || along[2] != 0 ||
          case_value_refuse(direction, error, "must not be zero"));
}

// What the flow cannot change, as an area, is the same at the start, where it needs no run.
static bool read_instant(const Reader *reader, bool geometric, Error *error) {
  const CaseValue at = value_of(reader, "at"), window = value_of(reader, "window");
  Term *term = reader->term;
  int timing = 0;
  if (!at.text) return true;
  if (window.text) return case_value_refuse(window, error, "it has no meaning beside 'at'");
  if (!case_value_choice(at, INSTANTS, &timing, error)) return false;
  term->timing = geometric && !term->weight.unsteady ? AT_START : (Timing)timing;
  return term->timing != AT_START || !term->integrand.reads[COLUMN_PRESSURE] ||
         case_value_refuse(at, error,
                           "the initial state has no pressure, and the integrand names it");
}

static bool read_integral(const Reader *reader, Error *error) {
  const bool on_boundary = value_of(reader, "boundary").text != NULL;
  CaseIntegrand integrand;
  if ((on_boundary && !read_boundary(reader, error)) ||
      !case_value_integrand(value_of(reader, "integrand"), &reader->settings->problem, on_boundary,
                            &integrand, error))
    return false;
  reader->term->integrand = integrand.function;
  return read_instant(reader, integrand.geometric, error);
}

static bool read_signal_cost(const Reader *reader, int signal, Error *error) {
  const CaseValue target = value_of(reader, "target"), weight = value_of(reader, "weight");
  reader->term->signal = case_signal(reader->settings->file, signal);
  return (!target.text && !weight.text) ||
         case_value_refuse(target.text ? target : weight, error,
                           "it has no meaning for a signal's cost");
}

static bool read_cost(const Reader *reader, Error *error) {
  const CaseValue name = value_of(reader, "control"), smoothness = value_of(reader, "smoothness");
  if (!case_value_require(name, error) ||
      (smoothness.text && !case_formulas_follow(smoothness, &reader->numbers->smoothness, error)))
    return false;
  if (reader->numbers->smoothness < 0)
    return case_value_refuse(smoothness, error, "must not be negative");
  const int signal = case_signal_find(name.file, name.text);
  if (signal >= 0) return read_signal_cost(reader, signal, error);
  char fields[256] = "";
  for (const ControlType *const *type = CONTROL_TYPES; *type; type++) {
    Control control;
    if (!(*type)->methods || !control_init(&control, *type, &reader->settings->problem)) continue;
    text_append(fields, sizeof fields, "%s, ", control.name);
    if (!text_equal(name.text, control.name)) continue;
    reader->term->control = *type;
    reader->term->field = control.field;
    return true;
  }
  return case_value_refuse(name, error,
                           "'%.*s' is not %sor a signal; a number's cost can be written in 'value'",
                           text_excerpt(name.text), name.text, fields);
}

// One expression serves all probes, or each has its own.
static bool read_probe_weights(const Reader *reader, Error *error) {
  const CaseValue value = value_of(reader, "weight"), *items = NULL;
  Settings *settings = reader->settings;
  const int probes = settings->output.probe_count;
  int count = 0;
  if (!value.text) return true;
  if (!case_value_list(value, &count, &items, error)) return false;
  if (count != 1 && count != probes)
    return case_value_refuse(value, error,
                             "expected one expression, or one for each of the %d probes, not %d",
                             probes, count);
  VectorFunction *weights = pool_take(&settings->pool, probes, sizeof *weights);
  if (!weights) return pool_check(&settings->pool, error);
  reader->term->record.weights = weights;
  for (int p = 0; p < probes; p++) {
    if (p >= count) weights[p] = weights[0];
    if (p >= count || (count > 1 && case_value_is(items[p], "0"))) continue;
    if (!case_value_scalar(items[p], settings->dimension, 1, &weights[p], error)) return false;
  }
  return true;
}

static bool read_record(const Reader *reader, CaseValue target, const char *path, Error *error) {
  Settings *settings = reader->settings;
  const Stepping *stepping = &settings->stepping;
  const double *window = reader->numbers->window, slack = 1e-6 * stepping_longest_step(stepping);
  ProbeHistory history;
  if (reader->term->field != FIELD_VELOCITY)
    return case_value_refuse(target, error,
                             "a history of probes can be the target of the velocity alone");
  const int probes = settings->output.probe_count;
  if (!history_read(path, settings->dimension, probes, &settings->pool, &history, error))
    return case_file_blame(settings->file, target.section, target.key, error);
  const double first = history.times[0], last = history.times[history.row_count - 1];
  const bool steady = settings->goal.steady;
  if (steady && history.row_count > 1)
    return case_value_refuse(target, error,
                             "a steady flow is compared with one row of readings, and %s has %lld",
                             path, (long long)history.row_count);
  const double from = steady ? first : fmax(window[0], stepping->start_time),
               to = steady ? last : fmin(window[1], settings_end_time(stepping));
  if (from < first - slack || (isfinite(settings_end_time(stepping)) && to > last + slack)) {
    case_value_refuse(target, error,
                      "%s runs from t = %g to %g, but is needed from %g to %g; give a window", path,
                      first, last, from, to);
    return history.gaps && error_suffix(error, " (%s)", history.gaps);
  }
  if (!history_covers(&history, probes * settings->dimension, from - slack, to + slack))
    return case_value_refuse(target, error, "%s has no readings from t = %g to %g", path, from, to);
  reader->term->target = (VectorFunction){0};
  reader->source->table = path;
  reader->source->gaps = history.gaps;
  reader->source->misnamed = history.misnamed;
  reader->term->record = (ProbeRecord){probes,        settings->output.probes, history.row_count,
                                       history.times, history.velocities,      NULL};
  return read_probe_weights(reader, error);
}

static bool read_field_target(const Reader *reader, Error *error) {
  return case_value_field(value_of(reader, "target"), reader->settings->dimension,
                          components_of(reader), &reader->term->target, error);
}

static bool read_target(const Reader *reader, Error *error) {
  const CaseValue target = value_of(reader, "target");
  const char *path = NULL;
  if (!case_value_require(target, error)) return false;
  if (case_text_names_table(target.text))
    return case_value_path(target, &path, error) && read_record(reader, target, path, error);
  if (!read_field_target(reader, error)) return false;
  const CaseStored *stored = case_stored_of(&reader->term->target);
  return !stored || stored->factors || !case_text_names_table(stored->names[0].path) ||
         read_record(reader, target, stored->names[0].path, error);
}

static bool read_weight(const Reader *reader, Error *error) {
  const CaseValue weight = value_of(reader, "weight");
  return !weight.text || reader->term->record.probe_count > 0 ||
         case_value_scalar(weight, reader->settings->dimension, components_of(reader),
                           &reader->term->weight, error);
}

bool settings_read_term(Settings *settings, int index, Term *term, Error *error) {
  const Reader reader = {settings, term, &settings->term_sources[index],
                         &settings->numbers->terms[index]};
  term->boundary = WHOLE_VOLUME;
  if (!read_type(&reader, error)) return false;
  const unsigned takes = term->type->takes;
  const CaseValue field = value_of(&reader, "field");
  const bool read =
      (!field.text || settings_read_field_name(settings, field, &term->field, error)) &&
      (!(takes & TAKES_CONTROL) || read_cost(&reader, error)) &&
      (term->timing != OVER_TIME || value_of(&reader, "at").text || read_window(&reader, error)) &&
      (!(takes & TAKES_TARGET) || read_target(&reader, error)) &&
      (!term->control || !value_of(&reader, "target").text || read_field_target(&reader, error)) &&
      read_weight(&reader, error) &&
      (!(takes & TAKES_INTEGRAND) || read_integral(&reader, error)) &&
      (!(takes & TAKES_DIRECTION) || read_surface(&reader, error));
  if (settings->goal.steady && term->timing == OVER_TIME) term->timing = AT_END;
  return read;
}
