#include "lib/case/settings_controls.h"

#include <math.h>

#include "adjoint/objectives/time_integral.h"
#include "io/case/case_signals.h"
#include "io/case/case_stored.h"
#include "io/case/case_terms.h"
#include "io/text/spelling.h"
#include "io/text/text.h"
#include "lib/case/settings_fields.h"
#include "lib/case/settings_readers.h"

// Where a parameter may appear, besides the fields' keys. With no reach, it shapes the
// discretization and cannot be a control.
static const struct {
  const char *section, *key;
  unsigned reaches;
} USES[] = {{"OBJECTIVE", NULL, REACHES_OBJECTIVE},
            {TERM_PREFIX "*", NULL, REACHES_OBJECTIVE},
            {"GENERAL", "meanVelocity", REACHES_FLOW_RATE},
            {"GENERAL", "meanVolumetricFlow", REACHES_FLOW_RATE},
            {"MESH", "elements", 0},
            {"MESH", "x", MOVES_MESH},
            {"MESH", "y", MOVES_MESH},
            {"MESH", "z", MOVES_MESH},
            {"MESH", "extrude", MOVES_MESH},
            {"MESH", "map", MOVES_MESH},
            {"MESH", "displacement", 0},
            {SIGNAL_PREFIX "*", "knots", 0},
            {SIGNAL_PREFIX "*", "window", 0},
            {"BOUNDS", NULL, 0},
            {"CONSTRAINTS", NULL, 0},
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
enum { SHAPES = 1 << 27, SETS_OUTPUT = 1 << 28, MOVES_PROBES = 1 << 29, IS_LISTED = 1 << 30 };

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
  case_parameters_mark(settings->file, "OUTPUT", "probes", SETS_OUTPUT, marks);
  case_parameters_mark(settings->file, "OUTPUT", "averageFrom", SETS_OUTPUT, marks);
  for (int i = 0; i < settings->goal.term_count; i++)
    if (settings->goal.terms[i].record.probe_count > 0)
      case_parameters_mark(settings->file, "OUTPUT", "probes", MOVES_PROBES, marks);
}

// Finds the first key through which a parameter shapes the discretization, and names it.
static bool refuse_shaping(CaseValue item, int parameter, unsigned *marks, Error *error) {
  int use = 0;
  for (int i = 0; i < case_parameter_count(item.file) + case_signal_count(item.file); i++)
    marks[i] = 0;
  for (; !marks[parameter]; use++)
    if (!USES[use].reaches)
      case_parameters_mark(item.file, USES[use].section, USES[use].key, SHAPES, marks);
  return case_value_refuse(
      item, error, "'%s' cannot be a control: [%s]%s%s uses it, and has no derivative",
      case_parameter_name(item.file, parameter), USES[use - 1].section,
      USES[use - 1].key ? " " : "", USES[use - 1].key ? USES[use - 1].key : "");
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
  for (int i = 0; i < case_signal_count(item.file); i++)
    spelling_consider(&spelling, case_signal(item.file, i)->name);
  return case_value_refuse(item, error, "'%.*s' is not %s, a signal or a parameter%s",
                           text_excerpt(item.text), item.text, types, spelling.hint);
}

// The marks are those of the parameters, the signals, and the built-in controls.
static bool read_control(const Settings *settings, CaseValue item, unsigned *marks,
                         Control *control, int *parameter, Error *error) {
  const CaseFile *file = settings->file;
  int index = *parameter = case_parameter_find(file, item.text);
  if (index >= 0)
    *control = (Control){&PARAMETER_CONTROL, case_parameter_name(file, index),
                         .value = case_parameter_value(file, index)};
  const int signal = case_signal_find(file, item.text);
  if (signal >= 0) {
    index = case_parameter_count(file) + signal;
    *control =
        (Control){&SIGNAL_CONTROL, case_signal(file, signal)->name,
                  .reaches = marks[index] & (SHAPES - 1), .signal = case_signal(file, signal)};
  }
  for (int i = 0; index < 0 && CONTROL_TYPES[i]; i++)
    if (text_equal(item.text, CONTROL_TYPES[i]->name) &&
        control_init(control, CONTROL_TYPES[i], &settings->problem))
      index = case_parameter_count(file) + case_signal_count(file) + i;
  if (index < 0) return refuse_name(settings, item, error);
  if (marks[index] & IS_LISTED)
    return case_value_refuse(item, error, "'%s' is listed twice", control->name);
  marks[index] |= IS_LISTED;
  return *parameter < 0 || trace_parameter(item, index, marks, control, error);
}

// The first steps meet such a change with a pulse of pressure.
static bool suits_continuous(const Settings *settings, CaseValue item, const Control *control,
                             Error *error) {
  if (control->reaches & REACHES_MESH)
    return case_value_refuse(item, error,
                             "'%s' moves the mesh, and the continuous adjoint has no shape "
                             "derivative; use method = discrete",
                             control->name);
  if (!(control->reaches & (REACHES_INITIAL | REACHES_BOUNDARY | REACHES_FLOW_RATE))) return true;
  for (int i = 0; i < settings->goal.term_count; i++) {
    const Term *term = &settings->goal.terms[i];
    if (term_reads_pressure(term) &&
        settings->numbers->terms[i].window[0] <= settings->stepping.start_time)
      return case_value_refuse(
          item, error,
          "the continuous adjoint has no sound form for the %s '%s' by "
          "'%s' from the very start, where the pressure "
          "is a pulse; give a window that starts later, or use method = discrete",
          term->name ? "term" : "objective", term->name ? term->name : term->type->name,
          control->name);
  }
  return true;
}

static bool interpolates(const Settings *settings) {
  bool found = settings->start.interpolated;
  for (const CaseStored *stored = case_stored_first(settings->file); stored; stored = stored->next)
    for (int term = 0; term < stored->count; term++) found |= stored->names[term].interpolated;
  return found;
}

static bool accepts(const Settings *settings, CaseValue item, const Control *control,
                    Error *error) {
  const Problem *problem = &settings->problem;
  bool moving = false;
  for (int b = 0; b < problem->boundary_count; b++)
    moving |= problem->velocity.boundaries[b].kind == BOUNDARY_VALUE;
  if (control->type == &BOUNDARY_CONTROL && !moving)
    return case_value_refuse(
        item, error,
        "'boundary' needs a velocity(...) boundary; velocity(0, 0) acts as a wall does");
  if (control->reaches & REACHES_MESH && interpolates(settings))
    return case_value_refuse(
        item, error,
        "'%s' moves the mesh, and a field that is read with 'int' has no derivative by that; "
        "store the field on this mesh first, with a run of no steps",
        control->name);
  return settings->goal.method == ADJOINT_DISCRETE ||
         suits_continuous(settings, item, control, error);
}

static void choose(const Settings *settings) {
  const Goal *goal = &settings->goal;
  for (int i = 0; i < goal->control_count; i++)
    if (goal->controls[i].signal)
      case_signal_choose(settings->file, case_signal_find(settings->file, goal->controls[i].name),
                         i, goal_first_number(goal, i));
  case_formulas_choose(settings->file, goal->control_count, settings->numbers->parameters);
}

int settings_find_control(const Settings *settings, const char *name) {
  for (int i = 0; i < settings->goal.control_count; i++)
    if (text_equal(name, settings->goal.controls[i].name)) return i;
  return -1;
}

// What is written out has been worked out from the case's own value.
static bool spares_output(CaseValue item, const unsigned *marks, Error *error) {
  const int parameter = case_parameter_find(item.file, item.text);
  return parameter < 0 || !(marks[parameter] & SETS_OUTPUT) ||
         case_value_refuse(item, error, "'%s' cannot change in a call, as [OUTPUT] uses it",
                           item.text);
}

static bool take_controls(Settings *settings, Pool *pool, int count, const char *const *names,
                          Error *error) {
  CaseFile *file = settings->file;
  Numbers *numbers = settings->numbers;
  Goal *goal = &settings->goal;
  const int most = numbers->listed_count + count;
  Control *controls = pool_take(pool, most, sizeof *controls);
  numbers->parameters = pool_take(pool, most, sizeof(int));
  unsigned *marks = pool_take(
      pool, case_parameter_count(file) + case_signal_count(file) + count_types(), sizeof *marks);
  goal->controls = controls;
  goal->control_count = 0;
  if (!pool_check(pool, error)) return false;
  mark_uses(settings, marks);
  for (int i = 0; i < most; i++) {
    const bool listed = i < numbers->listed_count;
    const CaseValue item =
        listed ? numbers->listed[i]
               : (CaseValue){file, "ADJOINT", "control", names[i - numbers->listed_count]};
    if (!listed && !spares_output(item, marks, error)) return false;
    if (!listed && settings_find_control(settings, item.text) >= 0) continue;
    const int next = goal->control_count;
    if (!read_control(settings, item, marks, &controls[next], &numbers->parameters[next], error) ||
        !accepts(settings, item, &controls[next], error))
      return false;
    goal->control_count++;
  }
  return true;
}

static bool read_list(Settings *settings, Error *error) {
  Numbers *numbers = settings->numbers;
  const char *usual = settings->goal.steady ? "force" : "initial";
  return numbers->listed ||
         case_value_list(case_value_or(settings->file, "ADJOINT", "controls", usual),
                         &numbers->listed_count, &numbers->listed, error);
}

bool settings_add_controls(Settings *settings, Pool *pool, int count, const char *const *names,
                           Error *error) {
  Goal *goal = &settings->goal;
  case_formulas_release(settings->file);
  if ((!settings->numbers && !settings_follow_fluid(settings, error)) ||
      !read_list(settings, error) || !take_controls(settings, pool, count, names, error))
    return false;
  Numbers *numbers = settings->numbers;
  goal->parameters = settings_parametrization(numbers);
  numbers->term_count = goal->term_count;
  choose(settings);
  return (!(goal_reaches(goal) & REACHES_MESH) || settings->stretch.evaluate ||
          settings_follow_edges(settings, error)) &&
         goal->parameters.shift(numbers, NULL, &goal->coefficients, error);
}

bool settings_read_controls(Settings *settings, Error *error) {
  return settings_add_controls(settings, &settings->pool, 0, NULL, error);
}

static void warn_of_window(const Settings *settings, const double window[2], Log *log) {
  const Stepping *stepping = &settings->stepping;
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

static void warn_of_cost(const Goal *goal, const Term *term, Log *log) {
  if (term->control && goal_find_control(goal, term->control) < 0)
    log_warning(log, "the cost of '%s' is a constant, as that is not among the [ADJOINT] controls",
                term->control->name);
}

void settings_warn_of_controls(const Settings *settings, Log *log) {
  case_formulas_warn_of_switches(settings->file, log);
  for (int i = 0; i < settings->goal.term_count; i++) {
    warn_of_window(settings, settings->numbers->terms[i].window, log);
    warn_of_cost(&settings->goal, &settings->goal.terms[i], log);
  }
}
