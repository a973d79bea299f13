// [ADJOINT], and the order in which the parts of a goal are read.
#include "lib/case/settings_controls.h"
#include "lib/case/settings_parts.h"

static const Choice METHODS[] = {
    {"discrete", ADJOINT_DISCRETE}, {"continuous", ADJOINT_CONTINUOUS}, {NULL, 0}};

// Without an objective [ADJOINT] has no effect, but must still make sense.
bool settings_read_gradient(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  settings->has_objective = case_file_has(file, "OBJECTIVE", NULL);
  if (!settings->has_objective && !case_file_has(file, "ADJOINT", NULL)) return true;
  int method = 0;
  if (!settings_follow_fluid(settings, error) ||
      (settings->has_objective && !settings_read_objective(settings, error)) ||
      !case_value_choice(case_value(file, "ADJOINT", "method"), METHODS, &method, error))
    return false;
  settings->goal.method = (AdjointMethod)method;
  if (method == ADJOINT_CONTINUOUS && settings->stepping.substeps)
    return case_file_refuse(file, "ADJOINT", "method", error,
                            "subcycled convection (extrapolation = oifs) has no continuous "
                            "adjoint; use method = discrete");
  return settings_read_controls(settings, error);
}
