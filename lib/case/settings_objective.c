// [OBJECTIVE]
#include <math.h>
#include <string.h>

#include "io/case/case_stored.h"
#include "io/tables/history_read.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_fields.h"

static CaseValue objective(const Settings *settings, const char *key) {
  return case_value(settings->file, "OBJECTIVE", key);
}

static int components_of(const Settings *settings) {
  return problem_field(&settings->problem, settings->goal.field)->components;
}

static bool read_type(Settings *settings, Error *error) {
  int count = 0;
  while (OBJECTIVE_TYPES[count]) count++;
  Choice *choices = pool_take(&settings->pool, count + 1, sizeof *choices);
  if (!choices) return pool_check(&settings->pool, error);
  for (int i = 0; i < count; i++) choices[i] = (Choice){OBJECTIVE_TYPES[i]->name, i};
  int chosen = 0;
  if (!case_value_choice(objective(settings, "type"), choices, &chosen, error)) return false;
  const ObjectiveType *type = settings->goal.type = OBJECTIVE_TYPES[chosen];
  const struct {
    const char *key;
    bool taken;
  } keys[] = {{"field", type->takes & TAKES_FIELD},
              {"weight", type->takes & TAKES_WEIGHT},
              {"window", type->running},
              {"target", type->takes & TAKES_TARGET},
              {"boundary", type->takes & TAKES_BOUNDARY},
              {"direction", type->takes & TAKES_BOUNDARY}};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (!keys[i].taken && objective(settings, keys[i].key).text)
      return case_value_refuse(objective(settings, keys[i].key), error,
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

double settings_end_time(const Stepping *stepping) {
  const int64_t steps = stepping_known_steps(stepping);
  if (!stepping->variable && steps >= 0) return stepping->start_time + (double)steps * stepping->dt;
  if (stepping->stop == STOP_AT_TIME) return stepping->end_time;
  return steps == 0 ? stepping->start_time : INFINITY;
}

static bool read_window(const Settings *settings, Error *error) {
  const CaseValue value = objective(settings, "window");
  const Stepping *stepping = &settings->stepping;
  double *window = settings->numbers->window;
  if (value.text && !follow_list(value, 2, window, error)) return false;
  if (window[1] <= window[0])
    return case_value_refuse(value, error, "its end, %g, must follow its start, %g", window[1],
                             window[0]);
  return fmin(window[1], settings_end_time(stepping)) > fmax(window[0], stepping->start_time) ||
         case_value_refuse(value.text ? value : objective(settings, "type"), error,
                           "the time integral is empty: the run goes from t = %g to %g",
                           stepping->start_time, settings_end_time(stepping));
}

static bool read_surface(Settings *settings, Error *error) {
  const CaseValue direction = objective(settings, "direction");
  double *along = settings->numbers->direction;
  return settings_read_boundary_name(settings, objective(settings, "boundary"),
                                     &settings->goal.boundary, error) &&
         (!direction.text || follow_list(direction, settings->dimension, along, error)) &&
         (along[0] != 0 || along[1] != 0 || along[2] != 0 ||
          case_value_refuse(direction, error, "must not be zero"));
}

static bool read_record(Settings *settings, CaseValue target, const char *path, Error *error) {
  const Stepping *stepping = &settings->stepping;
  const double *window = settings->numbers->window, slack = 1e-6 * stepping_longest_step(stepping);
  ProbeHistory history;
  if (settings->goal.field != FIELD_VELOCITY)
    return case_value_refuse(target, error,
                             "a history of probes can be the target of the velocity alone");
  if (objective(settings, "weight").text)
    return case_value_refuse(objective(settings, "weight"), error,
                             "it has no meaning when the target is a history of probes");
  const int probes = settings->output.probe_count;
  if (!history_read(path, settings->dimension, probes, &settings->pool, &history, error))
    return case_file_blame(settings->file, "OBJECTIVE", "target", error);
  const double first = history.times[0], last = history.times[history.row_count - 1];
  const double from = fmax(window[0], stepping->start_time),
               to = fmin(window[1], settings_end_time(stepping));
  if (from < first - slack || (isfinite(settings_end_time(stepping)) && to > last + slack)) {
    case_value_refuse(target, error,
                      "%s runs from t = %g to %g, but is needed from %g to %g; give a window", path,
                      first, last, from, to);
    return history.gaps && error_suffix(error, " (%s)", history.gaps);
  }
  if (!history_covers(&history, probes * settings->dimension, from - slack, to + slack))
    return case_value_refuse(target, error, "%s has no readings from t = %g to %g", path, from, to);
  settings->goal.target = (VectorFunction){0};
  settings->target_table = path;
  settings->target_gaps = history.gaps;
  settings->goal.record = (ProbeRecord){probes, settings->output.probes, history.row_count,
                                        history.times, history.velocities};
  return true;
}

static bool read_target(Settings *settings, Error *error) {
  const CaseValue target = objective(settings, "target");
  const char *path = NULL;
  if (!case_value_require(target, error)) return false;
  if (case_text_names_table(target.text))
    return case_value_path(target, &path, error) && read_record(settings, target, path, error);
  if (!case_value_field(target, settings->dimension, components_of(settings),
                        &settings->goal.target, error))
    return false;
  const CaseStored *stored = case_stored_of(&settings->goal.target);
  return !stored || stored->factors || !case_text_names_table(stored->names[0].path) ||
         read_record(settings, target, stored->names[0].path, error);
}

bool settings_read_objective(Settings *settings, Error *error) {
  if (!read_type(settings, error)) return false;
  const ObjectiveType *type = settings->goal.type;
  const CaseValue field = objective(settings, "field"), weight = objective(settings, "weight");
  return (!field.text || settings_read_field_name(settings, field, &settings->goal.field, error)) &&
         (!weight.text || case_value_scalar(weight, settings->dimension, components_of(settings),
                                            &settings->goal.weight, error)) &&
         (!type->running || read_window(settings, error)) &&
         (!(type->takes & TAKES_TARGET) || read_target(settings, error)) &&
         (!(type->takes & TAKES_BOUNDARY) || read_surface(settings, error));
}
