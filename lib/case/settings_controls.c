#include "lib/case/settings_controls.h"

#include <math.h>

#include "adjoint/controls/design.h"
#include "adjoint/objectives/time_integral.h"
#include "base/vector.h"
#include "io/text/spelling.h"
#include "io/text/text.h"
#include "lib/case/settings_fields.h"
#include "lib/case/settings_parts.h"

// Where a parameter may appear, besides the fields' keys. With no reach, it shapes the
// discretization and cannot be a control.
static const struct {
  const char *section, *key;
  unsigned reaches;
} USES[] = {{"OBJECTIVE", NULL, REACHES_OBJECTIVE},
            {"GENERAL", "meanVelocity", REACHES_FLOW_RATE},
            {"GENERAL", "meanVolumetricFlow", REACHES_FLOW_RATE},
            {"MESH", "elements", 0},
            {"MESH", "x", 0},
            {"MESH", "y", 0},
            {"MESH", "z", 0},
            {"MESH", "extrude", 0},
            {"MESH", "map", 0},
            {"GENERAL", "polynomialOrder", 0},
            {"GENERAL", "filterWeight", 0},
            {"GENERAL", "filterModes", 0},
            {"GENERAL", "filterCutoffRatio", 0},
            {"GENERAL", "dt", 0},
            {"GENERAL", "startFrom", 0},
            {"GENERAL", "numSteps", 0},
            {"GENERAL", "endTime", 0},
            {"GENERAL", "steadyTol", 0},
            {"GENERAL", "subCyclingSteps", 0},
            {"GENERAL", "targetCFL", 0}};
enum { USE_COUNT = sizeof USES / sizeof *USES };

// A parameter's marks are the data that it reaches, and these.
enum { SHAPES = 1 << 28, MOVES_PROBES = 1 << 29, IS_LISTED = 1 << 30 };

// A conductivity that a control takes through zero must not turn into a Reynolds number.
static double conductivity_of(const GivenMaterial *given) {
  return given->reciprocal ? -1 / given->conductivity : given->conductivity;
}

static double length_of(const double direction[3]) {
  return hypot(hypot(direction[0], direction[1]), direction[2]);
}

static bool shift(void *context, const double *offsets, Coefficients *coefficients, Error *error) {
  Numbers *numbers = context;
  if (!case_formulas_shift(numbers->file, offsets, error)) return false;
  for (int i = 0; i < numbers->field_count; i++)
    coefficients->materials[i] =
        (Material){conductivity_of(&numbers->materials[i]), numbers->materials[i].density};
  coefficients->flow_rate = numbers->flow_rate;
  vector_copy(2, numbers->window, coefficients->window);
  for (int axis = 0; axis < 3; axis++)
    coefficients->direction[axis] = numbers->direction[axis] / length_of(numbers->direction);
  return true;
}

static bool material_transpose(CaseFile *file, const GivenMaterial *given, Material by,
                               double *slopes, Error *error) {
  const double stretch = given->reciprocal ? pow(conductivity_of(given), 2) : 1;
  return case_formulas_differentiate(file, &given->conductivity, by.conductivity * stretch, slopes,
                                     error) &&
         case_formulas_differentiate(file, &given->density, by.density, slopes, error);
}

static bool shift_transpose(void *context, const Coefficients *by, double *slopes, Error *error) {
  const Numbers *numbers = context;
  for (int i = 0; i < numbers->field_count; i++)
    if (!material_transpose(numbers->file, &numbers->materials[i], by->materials[i], slopes, error))
      return false;

  // Lengthening the direction changes nothing.
  const double *direction = numbers->direction, length = length_of(direction);
  const double along = vector_dot(3, direction, by->direction) / length / length;
  const struct {
    const double *number;
    double weight;
  } terms[] = {{&numbers->flow_rate, by->flow_rate},
               {&numbers->window[0], by->window[0]},
               {&numbers->window[1], by->window[1]},
               {&direction[0], (by->direction[0] - along * direction[0]) / length},
               {&direction[1], (by->direction[1] - along * direction[1]) / length},
               {&direction[2], (by->direction[2] - along * direction[2]) / length}};
  for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
    if (!case_formulas_differentiate(numbers->file, terms[i].number, terms[i].weight, slopes,
                                     error))
      return false;
  return true;
}

bool settings_follow_fluid(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  Numbers *numbers = settings->numbers = pool_take(&settings->pool, 1, sizeof *numbers);
  if (!numbers) return pool_check(&settings->pool, error);
  *numbers = (Numbers){file, .window = {-INFINITY, INFINITY}, .direction = {1, 0, 0}};
  numbers->field_count = problem_field_count(&settings->problem);
  for (int i = 0; i < numbers->field_count; i++) {
    const FieldKeys *keys = settings_field_keys(settings, i);
    GivenMaterial *given = &numbers->materials[i];
    if (!case_formulas_follow(case_value(file, keys->section, keys->conductivity),
                              &given->conductivity, error) ||
        !case_formulas_follow(case_value(file, keys->section, keys->density), &given->density,
                              error))
      return false;
    given->reciprocal = given->conductivity < 0;
  }
  return !settings->problem.flow_rate.fixed ||
         case_formulas_follow(settings_flow_rate_value(settings), &numbers->flow_rate, error);
}

static void mark_field(const Settings *settings, int field, unsigned *marks) {
  const FieldKeys *keys = settings_field_keys(settings, field);
  const CaseFile *file = settings->file;
  const bool scalar = field != FIELD_VELOCITY;
  const unsigned of_density =
      scalar ? REACHES_DENSITY | REACHES_SOURCE | REACHES_FLUX : REACHES_OBJECTIVE;
  if (scalar || !settings->start.path)
    case_parameters_mark(file, keys->section, "initial", REACHES_INITIAL, marks);
  case_parameters_mark(file, keys->section, keys->source, REACHES_SOURCE, marks);
  case_parameters_mark(file, keys->boundary_section, NULL,
                       REACHES_BOUNDARY | (scalar ? REACHES_FLUX : 0), marks);
  case_parameters_mark(file, keys->section, keys->conductivity, REACHES_DIFFUSIVITY, marks);
  case_parameters_mark(file, keys->section, keys->density, REACHES_DIFFUSIVITY | of_density, marks);
}

static void mark_uses(const Settings *settings, unsigned *marks) {
  for (int i = 0; i < problem_field_count(&settings->problem); i++) mark_field(settings, i, marks);
  for (int i = 0; i < USE_COUNT; i++)
    case_parameters_mark(settings->file, USES[i].section, USES[i].key,
                         USES[i].reaches ? USES[i].reaches : SHAPES, marks);
  if (settings->goal.record.probe_count > 0)
    case_parameters_mark(settings->file, "OUTPUT", "probes", MOVES_PROBES, marks);
}

// Finds the first key through which a parameter shapes the discretization, and names it.
static bool refuse_shaping(CaseValue item, int parameter, unsigned *marks, Error *error) {
  int use = 0;
  for (marks[parameter] = 0; !marks[parameter]; use++)
    if (!USES[use].reaches)
      case_parameters_mark(item.file, USES[use].section, USES[use].key, SHAPES, marks);
  return case_value_refuse(
      item, error,
      "'%s' cannot be a control: it shapes the mesh, the filter or the time steps, through [%s] %s",
      case_parameter_name(item.file, parameter), USES[use - 1].section, USES[use - 1].key);
}

static bool trace_parameter(CaseValue item, int parameter, unsigned *marks, Control *control,
                            Error *error) {
  if (marks[parameter] & SHAPES) return refuse_shaping(item, parameter, marks, error);
  control->reaches = marks[parameter] & (SHAPES - 1);
  return !(marks[parameter] & MOVES_PROBES) ||
         case_value_refuse(item, error, "'%s' cannot be a control: it moves the probes",
                           control->name);
}

static int count_types(void) {
  int count = 0;
  while (CONTROL_TYPES[count]) count++;
  return count;
}

static bool refuse_name(const Settings *settings, CaseValue item, Error *error) {
  Spelling spelling = {.word = item.text};
  char types[256] = "";
  for (int i = 0; CONTROL_TYPES[i]; i++) {
    if (!control_init(&(Control){0}, CONTROL_TYPES[i], &settings->problem)) {
      if (!text_equal(item.text, CONTROL_TYPES[i]->name)) continue;
      return case_value_refuse(item, error, "'%s' needs a %s, and the case solves for none",
                               item.text, CONTROL_TYPES[i]->field);
    }
    spelling_consider(&spelling, CONTROL_TYPES[i]->name);
    text_append(types, sizeof types, "%s%s", types[0] ? ", " : "", CONTROL_TYPES[i]->name);
  }
  for (int i = 0; i < case_parameter_count(item.file); i++)
    spelling_consider(&spelling, case_parameter_name(item.file, i));
  return case_value_refuse(item, error, "'%.*s' is not %s or a parameter%s",
                           text_excerpt(item.text), item.text, types, spelling.hint);
}

// The marks are those of the parameters, and then of the built-in controls.
static bool read_control(const Settings *settings, CaseValue item, unsigned *marks,
                         Control *control, int *parameter, Error *error) {
  const CaseFile *file = settings->file;
  int index = *parameter = case_parameter_find(file, item.text);
  if (index >= 0)
    *control = (Control){&PARAMETER_CONTROL, case_parameter_name(file, index),
                         .value = case_parameter_value(file, index)};
  for (int i = 0; index < 0 && CONTROL_TYPES[i]; i++)
    if (text_equal(item.text, CONTROL_TYPES[i]->name) &&
        control_init(control, CONTROL_TYPES[i], &settings->problem))
      index = case_parameter_count(file) + i;
  if (index < 0) return refuse_name(settings, item, error);
  if (marks[index] & IS_LISTED)
    return case_value_refuse(item, error, "'%s' is listed twice", control->name);
  marks[index] |= IS_LISTED;
  return *parameter < 0 || trace_parameter(item, index, marks, control, error);
}

static bool accepts(const Settings *settings, CaseValue item, const Control *control,
                    Error *error) {
  const Problem *problem = &settings->problem;
  bool moving = false;
  for (int b = 0; b < problem->boundary_count; b++)
    moving |= problem->velocity.boundaries[b].kind == BOUNDARY_VALUE;
  if (control->type->reaches == REACHES_BOUNDARY && !moving)
    return case_value_refuse(
        item, error,
        "'boundary' needs a velocity(...) boundary; velocity(0, 0) acts as a wall does");
  const Goal *goal = &settings->goal;
  const bool pulsed = goal->method == ADJOINT_CONTINUOUS && goal->type &&
                      goal->type->takes & TAKES_BOUNDARY &&
                      settings->numbers->window[0] <= settings->stepping.start_time &&
                      control->reaches & (REACHES_INITIAL | REACHES_BOUNDARY | REACHES_FLOW_RATE);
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
  unsigned *marks = pool_take(&settings->pool, case_parameter_count(settings->file) + count_types(),
                              sizeof *marks);
  if (!pool_check(&settings->pool, error)) return false;
  mark_uses(settings, marks);
  for (int i = 0; i < goal->control_count; i++)
    if (!read_control(settings, items[i], marks, &controls[i], &numbers->parameters[i], error) ||
        !accepts(settings, items[i], &controls[i], error))
      return false;
  case_formulas_choose(settings->file, goal->control_count, numbers->parameters);
  goal->controls = controls;
  goal->parameters = (Parametrization){shift, shift_transpose, numbers};
  return shift(numbers, NULL, &goal->coefficients, error);
}

void settings_warn_of_controls(const Settings *settings, Log *log) {
  if (!settings->has_objective) return;
  case_formulas_warn_of_switches(settings->file, log);
  const Stepping *stepping = &settings->stepping;
  const double *window = settings->numbers->window;
  const double ends[2] = {stepping->start_time, settings_end_time(stepping)};
  // With a stop at a count, only the window tells how long the variable steps may be that matter.
  const double step = fmin(stepping_longest_step(stepping), window[1] - window[0]);
  for (int end = 0; end < 2; end++)
    if (isfinite(ends[end]) && case_formulas_move(settings->file, &window[end]) &&
        time_integral_is_past(window[end], ends[end], step) == 0.5)
      log_warning(
          log,
          "a control moves the window's %s, which lies on the run's, so the objective has a "
          "kink there; the gradient takes the mean of the slopes on either side",
          end ? "end" : "start");
}

double settings_control_value(const Settings *settings, const Design *design, int control) {
  const Control *about = &design->goal.controls[control];
  Coefficients present = design->goal.coefficients;
  return about->type->coefficient
             ? *about->type->coefficient(about, &present)
             : case_parameter_value(settings->file, settings->numbers->parameters[control]);
}
