#include "api/task.h"

#include <string.h>

#include "base/vector.h"
#include "io/case/case_signals.h"
#include "io/text/text.h"
#include "lib/case/settings_controls.h"

static const char INITIAL[] = "initial";

bool task_is_declared(const Settings *settings, const char *name) {
  return case_parameter_find(settings->file, name) >= 0 ||
         case_signal_find(settings->file, name) >= 0;
}

int task_initial_field(const Settings *settings, const char *name) {
  if (!text_equal_start(name, INITIAL, strlen(INITIAL)) || task_is_declared(settings, name))
    return -1;
  const char *rest = name + strlen(INITIAL);
  for (int i = FIELD_VELOCITY + 1; i < problem_field_count(&settings->problem); i++)
    if (text_equal(rest, problem_field(&settings->problem, i)->name)) return i;
  return rest[0] ? -1 : FIELD_VELOCITY;
}

// A steady flow's start is only a guess, and of the scalars only the temperature has a control.
static bool is_control(const Settings *settings, const char *name) {
  const int field = task_initial_field(settings, name);
  return field < 0 || (!settings->goal.steady &&
                       (field == FIELD_VELOCITY || text_equal(name, "initialTemperature")));
}

static bool check_names(int count, const nekadj_array *arrays, Error *error) {
  for (int i = 0; i < count; i++) {
    if (!arrays || !arrays[i].name || !arrays[i].name[0])
      return error_set(error, ERROR_INPUT, "control %d of %d has no name", i + 1, count);
    for (int j = 0; j < i; j++)
      if (text_equal(arrays[i].name, arrays[j].name))
        return error_set(error, ERROR_INPUT, "'%s' is given twice", arrays[i].name);
  }
  return true;
}

static bool lists_field(const Settings *settings, const char *name) {
  const Numbers *numbers = settings->numbers;
  for (int i = 0; i < numbers->listed_count; i++)
    if (text_equal(name, numbers->listed[i].text)) return !task_is_declared(settings, name);
  return false;
}

// Also gives a text that tells it from other choices, whatever characters the names have.
static bool choose(const Model *model, const Request *request, Pool *pool, ControlChoice *choice,
                   const char **key, Error *error) {
  const Settings *settings = model->settings;
  const int count = request->count + request->direction_count;
  const char **names = pool_take(pool, count, sizeof *names);
  *choice = (ControlChoice){0, names, model->method, false};
  *key = !request->objective ? "case" : request->objective->summed ? "sum" : "end";
  if (!pool_check(pool, error) || !check_names(request->count, request->controls, error) ||
      !check_names(request->direction_count, request->direction, error))
    return false;
  for (int i = 0; i < count && *key; i++) {
    const bool given = i < request->count;
    const char *name = (given ? request->controls[i] : request->direction[i - request->count]).name;
    const bool bends =
        given && text_equal(name, SHAPE_CONTROL.name) && !task_is_declared(settings, name);
    if (!bends && (lists_field(settings, name) || (given && !is_control(settings, name)))) continue;
    names[choice->count++] = name;
    choice->bends |= bends;
    *key = pool_format(pool, "%s %d,%zu:%s", *key, bends, strlen(name), name);
  }
  // The continuous adjoint refuses some controls, which a call that does not use it may have.
  if (request->adjoint == ADJOINT_EXACT || (request->adjoint == ADJOINT_UNUSED && choice->count))
    choice->method = ADJOINT_DISCRETE;
  return pool_check(pool, error);
}

static bool evaluate_zero(void *context, const double *values, const double *sizes, double *value,
                          double *size, Error *error) {
  (void)context, (void)values, (void)sizes, (void)error;
  *value = *size = 0;
  return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a TermFormula's
static bool transpose_zero(void *context, const double *values, double weight, double *by_values,
                           double *slopes, Error *error) {
  (void)context, (void)values, (void)weight, (void)by_values, (void)slopes, (void)error;
  return true;
}

// Stands in for the terms of a case that has none, or whose objective the caller replaces.
static const Term ZERO = {.timing = AT_END, .formula = {evaluate_zero, transpose_zero, NULL}};

static Goal goal_of(Task *task, const nekadj_objective *objective) {
  const Model *model = task->model;
  Goal goal = model->settings->goal;
  goal.terms = model->goal.terms;
  goal.mover = model->goal.mover;
  if (objective)
    goal.external = (ExternalObjective){callback_evaluate, objective->summed, &task->callback};
  if (objective || goal.term_count == 0) {
    goal.terms = &ZERO;
    goal.term_count = 1;
  }
  return goal;
}

static bool build(Task *task, const nekadj_objective *objective, Error *error) {
  const Settings *settings = task->model->settings;
  const Simulation *simulation = &task->model->simulation;
  MPI_Comm comm = simulation->mesh->comm;
  Sweep *sweep = &task->sweep;
  const Goal goal = goal_of(task, objective);
  sweep_init(sweep, &task->pool, &simulation->flow);
  if (!pool_agree(&task->pool, comm, error)) return false;
  if (settings->output.averages && !goal.steady)
    means_init(&sweep->means, &task->pool, &sweep->state, settings->output.average_from);
  if ((goal.steady && !steady_create(sweep->flow, settings->newton, false, &task->steady, error)) ||
      !gradient_create_bare(sweep, task->steady, &goal, simulation->initial, &task->gradient,
                            error))
    return false;
  task->change = pool_doubles(&task->pool, task->gradient->design->size);
  task->replacements = pool_doubles(&task->pool, simulation->operators->whole.field_size);
  return pool_agree(&task->pool, comm, error);
}

static bool create(Task **created, Model *model, MPI_Comm active, const Request *request,
                   ControlChoice choice, const char *key, Error *error) {
  if (!model_choose(model, active, choice, error)) return false;
  Task *task = *created = pool_create_owner(active, sizeof *task, error);
  if (!task) return false;
  task->model = model;
  task->bends_for_good = choice.bends && model_has_straight_axes(model);
  task->key = pool_format(&task->pool, "%s", key);
  if (build(task, request->objective, error)) return true;
  // A design that is refused may have left the mesh anywhere.
  task_abandon(created);
  model_drop_simulation(model);
  return false;
}

// Newton's method keeps its factors, which would make its steps depend on earlier calls.
static bool suits(const Task *task, const Request *request, ControlChoice choice, const char *key) {
  return task && !task->steady && strcmp(task->key, key) == 0 &&
         (request->adjoint == ADJOINT_UNUSED ||
          task->gradient->design->goal.method == choice.method);
}

bool task_prepare(Task **task, Model *model, MPI_Comm active, const Request *request, Log *log,
                  Error *error) {
  Pool pool = {0};
  ControlChoice choice;
  const char *key = NULL;
  bool prepared = error_agree(active, choose(model, request, &pool, &choice, &key, error), error);
  if (prepared && !suits(*task, request, choice, key)) {
    task_destroy(task);
    prepared = create(task, model, active, request, choice, key, error);
    if (prepared && choice.count > 0 && request->adjoint != ADJOINT_UNUSED)
      case_formulas_warn_of_switches(model->settings->file, log);
  }
  pool_free(&pool);
  return prepared;
}

bool task_take_part(const Task *task, int control, const nekadj_array *array, double *part,
                    Error *error) {
  const Design *design = task->gradient->design;
  const Control *about = &design->goal.controls[control];
  if (control_is_field(about))
    return points_take_field(&task->model->points, array,
                             design_field(design, control)->space.components, part, error);
  const size_t size = design_part_size(design, control);
  const nekadj_array wanted = {.dimensions = about->signal ? 1 : 0, {size}};
  if (!error_agree(design->flow->space->mesh->comm, array_check(array, wanted, error), error))
    return false;
  if (part) vector_copy(size, array->values, part);
  return true;
}

// The change is what a term that weighs the control's cost sees.
static bool replace_initial(Task *task, int index, int control, const nekadj_array *array,
                            Error *error) {
  Design *design = task->gradient->design;
  const Field *field = &design->flow->operators->fields[index];
  double *values = task->replacements + field->start;
  if (!points_take_field(&task->model->points, array, field->space.components, values, error))
    return false;
  design->replacements[index] = values;
  if (control < 0) return true;
  double *part = design_part(design, task->change, control);
  vector_copy(field->space.field_size, values, part);
  vector_add(field->space.field_size, -1, design->base + field->start, part);
  return true;
}

static bool take_control(Task *task, const nekadj_array *array, Error *error) {
  const Settings *settings = task->model->settings;
  Design *design = task->gradient->design;
  const int field = task_initial_field(settings, array->name);
  const int control = settings_find_control(settings, array->name);
  if (field >= 0) return replace_initial(task, field, control, array, error);
  const Control *about = &design->goal.controls[control];
  if (control_is_field(about))
    return task_take_part(task, control, array, design_part(design, task->change, control), error);
  if (!task_take_part(task, control, array, NULL, error)) return false;
  if (about->type->positive && array->values[0] <= 0)
    return error_set(error, ERROR_INPUT, "'%s' must be positive, and is %g", about->name,
                     array->values[0]);
  settings_pin_control(settings, control, array->values);
  if (about->reaches & REACHES_MESH) task->pinned_mesh = true;
  return true;
}

bool task_apply(Task *task, const Request *request, Error *error) {
  Design *design = task->gradient->design;
  if (request->count == 0) return task_rest(task, error);
  task->is_changed = true;
  vector_zero(design->size, task->change);
  for (int i = 0; i < request->count; i++)
    if (!take_control(task, &request->controls[i], error)) return false;
  if (task->pinned_mesh) design->placed = false;
  if (design_apply(design, task->change, error)) return true;
  if (!error->external) error->kind = ERROR_INPUT;
  return false;
}

void task_release(Task *task) {
  Design *design = task->gradient->design;
  if (task->pinned_mesh) design->placed = false;
  task->pinned_mesh = false;
  for (int i = 0; i < design->goal.control_count; i++)
    if (!control_is_field(&design->goal.controls[i]))
      settings_pin_control(task->model->settings, i, NULL);
  for (int i = 0; i < design->flow->operators->field_count; i++) design->replacements[i] = NULL;
}

bool task_rest(Task *task, Error *error) {
  if (task->is_changed && !design_apply(task->gradient->design, NULL, error)) return false;
  task->is_changed = false;
  return true;
}

void task_destroy(Task **task) {
  if (!*task) return;
  Model *model = (*task)->model;
  Error ignored;
  const bool withdrawn =
      !(*task)->bends_for_good && design_withdraw((*task)->gradient->design, &ignored);
  task_abandon(task);
  if (!withdrawn) model_drop_simulation(model);
}

void task_abandon(Task **task) {
  if (!*task) return;
  gradient_destroy(&(*task)->gradient);
  steady_destroy(&(*task)->steady);
  pool_free(&(*task)->pool);
  *task = NULL;
}
