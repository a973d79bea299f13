#include "app/settings_controls.h"

#include <math.h>

#include "io/spelling.h"
#include "io/text.h"

static const Control BUILT_IN[] = {{CONTROL_INITIAL, REACHES_INITIAL, "initial", 0},
                                   {CONTROL_FORCE, REACHES_FORCE, "force", 0},
                                   {CONTROL_BOUNDARY, REACHES_BOUNDARY, "boundary", 0},
                                   {CONTROL_VISCOSITY, REACHES_VISCOSITY, "viscosity", 0}};
enum { BUILT_IN_COUNT = sizeof BUILT_IN / sizeof *BUILT_IN };

// Where a parameter may appear. With no reach, it shapes the discretization and cannot be a
// control.
static const struct {
  const char *section, *key;
  unsigned reaches;
} USES[] = {{"VELOCITY", "initial", REACHES_INITIAL},
            {"VELOCITY", "force", REACHES_FORCE},
            {"BOUNDARY", NULL, REACHES_BOUNDARY},
            {"VELOCITY", "viscosity", REACHES_VISCOSITY},
            {"VELOCITY", "density", REACHES_VISCOSITY | REACHES_OBJECTIVE},
            {"OBJECTIVE", NULL, REACHES_OBJECTIVE},
            {"MESH", "elements", 0},
            {"MESH", "x", 0},
            {"MESH", "y", 0},
            {"MESH", "z", 0},
            {"MESH", "map", 0},
            {"GENERAL", "polynomialOrder", 0},
            {"GENERAL", "dt", 0},
            {"GENERAL", "startFrom", 0},
            {"GENERAL", "numSteps", 0},
            {"GENERAL", "endTime", 0},
            {"GENERAL", "steadyTol", 0},
            {"GENERAL", "targetCFL", 0}};

// A viscosity that a control takes through zero must not turn into a Reynolds number.
static double dynamic_viscosity(const Numbers *numbers) {
  return numbers->reciprocal ? -1 / numbers->viscosity : numbers->viscosity;
}

static bool shift(void *context, const double *offsets, Coefficients *coefficients, Error *error) {
  const Numbers *numbers = context;
  double added_viscosity = 0;
  for (int i = 0; offsets && i < numbers->control_count; i++) {
    if (numbers->controls[i].kind == CONTROL_VISCOSITY) added_viscosity = offsets[i];
    if (numbers->parameters[i] >= 0)
      case_formulas_offset(numbers->formulas, numbers->parameters[i], offsets[i]);
  }
  if (!case_formulas_update(numbers->formulas, error)) return false;
  const double *direction = numbers->direction,
               length = hypot(hypot(direction[0], direction[1]), direction[2]);
  *coefficients =
      (Coefficients){(dynamic_viscosity(numbers) + added_viscosity) / numbers->density,
                     numbers->density,
                     {numbers->window[0], numbers->window[1]},
                     {direction[0] / length, direction[1] / length, direction[2] / length}};
  return (coefficients->viscosity > 0 && coefficients->density > 0 &&
          isfinite(coefficients->viscosity)) ||
         error_set(error, ERROR_RUN, "the controls leave no positive viscosity and density");
}

bool settings_follow_fluid(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  Numbers *numbers = settings->numbers = pool_take(&settings->pool, 1, sizeof *numbers);
  if (!numbers) return pool_check(&settings->pool, error);
  *numbers = (Numbers){.window = {-INFINITY, INFINITY}, .direction = {1, 0, 0}};
  const bool followed =
      case_formulas_create(file, &numbers->formulas, error) &&
      case_formulas_follow(numbers->formulas, case_value(file, "VELOCITY", "viscosity"),
                           &numbers->viscosity, error) &&
      case_formulas_follow(numbers->formulas, case_value(file, "VELOCITY", "density"),
                           &numbers->density, error);
  numbers->reciprocal = numbers->viscosity < 0;
  return followed;
}

static bool trace_parameter(const Settings *settings, CaseValue item, int parameter,
                            Control *control, Error *error) {
  const CaseFormulas *formulas = settings->numbers->formulas;
  for (size_t i = 0; i < sizeof USES / sizeof *USES; i++) {
    if (!case_formulas_reach(formulas, parameter, USES[i].section, USES[i].key)) continue;
    if (!USES[i].reaches)
      return case_value_refuse(
          item, error,
          "'%s' cannot be a control: it shapes the mesh or the time steps, through [%s] %s",
          control->name, USES[i].section, USES[i].key);
    control->reaches |= USES[i].reaches;
  }
  if (settings->start.path) control->reaches &= ~REACHES_INITIAL;
  if (settings->goal.record.probe_count > 0 &&
      case_formulas_reach(formulas, parameter, "OUTPUT", "probes"))
    return case_value_refuse(item, error, "'%s' cannot be a control: it moves the probes",
                             control->name);
  return true;
}

static bool read_control(const Settings *settings, CaseValue item, Control *control, int *parameter,
                         Error *error) {
  const Numbers *numbers = settings->numbers;
  *control = (Control){.kind = CONTROL_PARAMETER};
  *parameter = case_formulas_find(numbers->formulas, item.text, &control->name);
  if (*parameter >= 0) {
    control->value = case_formulas_value(numbers->formulas, *parameter);
    return trace_parameter(settings, item, *parameter, control, error);
  }
  Spelling spelling = {.word = item.text};
  for (int i = 0; i < BUILT_IN_COUNT; i++) {
    spelling_consider(&spelling, BUILT_IN[i].name);
    if (text_equal(item.text, BUILT_IN[i].name)) *control = BUILT_IN[i];
  }
  if (control->kind == CONTROL_VISCOSITY) control->value = dynamic_viscosity(numbers);
  if (control->name) return true;
  for (int i = 0; case_file_key(settings->file, "PARAMETERS", i); i++)
    spelling_consider(&spelling, case_file_key(settings->file, "PARAMETERS", i));
  return case_value_refuse(item, error,
                           "'%.*s' is not initial, force, boundary, viscosity or a parameter%s",
                           text_excerpt(item.text), item.text, spelling.hint);
}

static bool accepts(const Settings *settings, CaseValue item, const Control *control,
                    Error *error) {
  const Problem *problem = &settings->problem;
  bool moving = false;
  for (int b = 0; b < problem->boundary_count; b++)
    moving |= problem->boundaries[b].kind == BOUNDARY_VELOCITY;
  if (control->kind == CONTROL_BOUNDARY && !moving)
    return case_value_refuse(
        item, error,
        "'boundary' needs a velocity(...) boundary; velocity(0, 0) acts as a wall does");
  const Goal *goal = &settings->goal;
  const bool pulsed = goal->method == ADJOINT_CONTINUOUS && goal->type &&
                      goal->type->takes & TAKES_BOUNDARY &&
                      settings->numbers->window[0] <= problem->stepping.start_time &&
                      control->reaches & (REACHES_INITIAL | REACHES_BOUNDARY);
  return !pulsed ||
         case_value_refuse(item, error,
                           "the continuous adjoint has no sound form for the objective '%s' by "
                           "'%s' from the very start, where the pressure "
                           "is a pulse; give a window that starts later, or use method = discrete",
                           goal->type->name, control->name);
}

bool settings_read_controls(Settings *settings, Error *error) {
  Numbers *numbers = settings->numbers;
  Goal *goal = &settings->goal;
  const CaseValue *items = NULL;
  if (!case_value_list(case_value(settings->file, "ADJOINT", "controls"), &goal->control_count,
                       &items, error))
    return false;
  Control *controls = pool_take(&settings->pool, goal->control_count, sizeof *controls);
  numbers->parameters = pool_take(&settings->pool, goal->control_count, sizeof(int));
  if (!pool_check(&settings->pool, error)) return false;
  for (int i = 0; i < goal->control_count; i++) {
    if (!read_control(settings, items[i], &controls[i], &numbers->parameters[i], error) ||
        !accepts(settings, items[i], &controls[i], error))
      return false;
    for (int earlier = 0; earlier < i; earlier++)
      if (text_equal(controls[earlier].name, controls[i].name))
        return case_value_refuse(items[i], error, "'%s' is listed twice", controls[i].name);
  }
  numbers->control_count = goal->control_count;
  numbers->controls = goal->controls = controls;
  goal->initial = settings->initial;
  goal->shift = shift;
  goal->context = numbers;
  return shift(numbers, NULL, &goal->coefficients, error);
}

double settings_control_value(const Settings *settings, int control, double offset) {
  const Numbers *numbers = settings->numbers;
  const int parameter = numbers->parameters[control];
  return parameter >= 0 ? case_formulas_value(numbers->formulas, parameter)
                        : dynamic_viscosity(numbers) + offset;
}
