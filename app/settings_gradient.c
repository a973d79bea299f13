#include "app/settings_parts.h"

static const Choice OBJECTIVES[] = {
    {"energy", OBJECTIVE_ENERGY},        {"energyRatio", OBJECTIVE_ENERGY_RATIO},
    {"dissipation", CHOICE_UNSUPPORTED}, {"tracking", CHOICE_UNSUPPORTED},
    {"force", CHOICE_UNSUPPORTED},       {NULL, 0}};
static const Choice METHODS[] = {
    {"discrete", ADJOINT_DISCRETE}, {"continuous", ADJOINT_CONTINUOUS}, {NULL, 0}};
static const Choice CONTROLS[] = {{"initial", 0},
                                  {"force", CHOICE_UNSUPPORTED},
                                  {"boundary", CHOICE_UNSUPPORTED},
                                  {"viscosity", CHOICE_UNSUPPORTED},
                                  {NULL, 0}};

static bool read_objective(CaseFile *file, Goal *goal, Error *error) {
  int objective = 0;
  if (!case_value_choice(case_value(file, "OBJECTIVE", "type"), OBJECTIVES, &objective, error))
    return false;
  goal->objective = (ObjectiveKind)objective;
  return true;
}

static bool read_adjoint(CaseFile *file, Goal *goal, Error *error) {
  int method = 0, count = 0, control = 0;
  const CaseValue *controls = NULL;
  if (!case_value_choice(case_value(file, "ADJOINT", "method"), METHODS, &method, error) ||
      !case_value_list(case_value(file, "ADJOINT", "controls"), &count, &controls, error))
    return false;
  goal->method = (AdjointMethod)method;
  for (int i = 0; i < count; i++) {
    if (case_file_parameter(file, controls[i].text))
      return case_value_refuse(controls[i], error,
                               "a parameter ('%s') as a control is not supported by this version",
                               controls[i].text);
    if (!case_value_choice(controls[i], CONTROLS, &control, error)) return false;
  }
  return true;
}

// Without an objective [ADJOINT] has no effect, but must still make sense.
bool settings_read_gradient(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  settings->has_objective = case_file_has(file, "OBJECTIVE", NULL);
  if (settings->has_objective && !read_objective(file, &settings->goal, error)) return false;
  return (!settings->has_objective && !case_file_has(file, "ADJOINT", NULL)) ||
         read_adjoint(file, &settings->goal, error);
}
