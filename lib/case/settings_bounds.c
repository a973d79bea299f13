// [BOUNDS]
#include <math.h>

#include "io/case/case_signals.h"
#include "io/text/spelling.h"
#include "io/text/text.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_readers.h"

// Whether the number or the signal that a key names depends on controls other than itself. Fails if
// it names none.
static bool find_number(const Settings *settings, CaseValue value, bool *follows, Error *error) {
  const CaseFile *file = settings->file;
  const int parameter = case_parameter_find(file, value.key),
            signal = case_signal_find(file, value.key);
  *follows = parameter >= 0 ? case_parameter_follows(file, parameter)
                            : signal >= 0 && case_signal_follows(file, signal);
  if (parameter >= 0 || signal >= 0) return true;
  Spelling spelling = {.word = value.key};
  for (const ControlType *const *type = CONTROL_TYPES; *type; type++) {
    Control control;
    if (!control_init(&control, *type, &settings->problem) || !text_equal(value.key, control.name))
      continue;
    *follows = case_formulas_move(file, &settings->numbers->materials[control.field].conductivity);
    return control_is_number(&control) ||
           case_value_refuse(
               value, error,
               "a field can have no bounds; constrain a term of type = control instead");
  }
  for (int i = 0; i < settings->goal.control_count; i++)
    spelling_consider(&spelling, settings->goal.controls[i].name);
  return case_value_refuse(value, error,
                           "it is no parameter, signal, viscosity or conductivity of this case%s",
                           spelling.hint);
}

// Those of a number that is no control have no effect, so a case can try fewer controls.
static bool read_bound(const Settings *settings, CaseValue value, Range *bounds, Error *error) {
  Range range;
  bool follows = false;
  if (!find_number(settings, value, &follows, error) || !case_value_range(value, &range, error))
    return false;
  if (follows)
    return case_value_refuse(
        value, error,
        "it depends on other controls, so bounds cannot hold it; bound those, or "
        "constrain a term whose value it is");
  for (int i = 0; i < settings->goal.control_count; i++) {
    const Control *control = &settings->goal.controls[i];
    if (!text_equal(value.key, control->name)) continue;
    if (control->type->positive && range.highest <= 0)
      return case_value_refuse(value, error, "no positive value lies from %g to %g", range.lowest,
                               range.highest);
    bounds[i] = range;
  }
  return true;
}

bool settings_read_bounds(Settings *settings, Error *error) {
  if (!case_file_has(settings->file, "BOUNDS", NULL)) return true;
  Range *bounds = pool_take(&settings->pool, settings->goal.control_count, sizeof *bounds);
  if (!bounds) return pool_check(&settings->pool, error);
  settings->formulation.bounds = bounds;
  for (int i = 0; i < settings->goal.control_count; i++) bounds[i] = (Range){-INFINITY, INFINITY};
  const char *key = NULL;
  for (int i = 0; (key = case_file_key(settings->file, "BOUNDS", i)) != NULL; i++)
    if (!read_bound(settings, case_value(settings->file, "BOUNDS", key), bounds, error))
      return false;
  return true;
}
