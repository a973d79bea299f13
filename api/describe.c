// nekadj_describe: a case's mesh, and the values of all that a call can set.
#include <ctype.h>

#include "api/case.h"
#include "io/case/case_signals.h"
#include "lib/case/settings_controls.h"

static void add_elements(nekadj_result *result, const Points *points) {
  const Mesh *mesh = points->space->mesh;
  double *places =
      result_add(result, (nekadj_array){"mesh/elements", 1, {points->count}, NULL}, true);
  for (size_t i = 0; places && i < points->count; i++) {
    const size_t element = i / mesh->element_size;
    places[i] = (double)mesh->element_ids[element];
  }
}

static void add_initial_values(nekadj_result *result, const Model *model) {
  const Operators *operators = model->simulation.operators;
  Datasets list = {.pool = &result->pool};
  datasets_add_fields(&list, FIELD_INITIAL, operators, model->simulation.initial);
  for (int i = 0; i < operators->field_count; i++) {
    const Field *field = &operators->fields[i];
    const char *own = field->given->name;
    const char *name = i == FIELD_VELOCITY
                           ? INITIAL_CONTROL.name
                           : pool_format(list.pool, "initial%c%s", toupper(own[0]), own + 1);
    if (name && task_initial_field(model->settings, name) == i)
      datasets_add_field(&list, "values", name, field, model->simulation.initial + field->start);
  }
  result_take_datasets(result, &model->points, &list);
}

static void add_other_values(nekadj_result *result, const Model *model) {
  const CaseFile *file = model->settings->file;
  for (int i = 0; i < case_parameter_count(file); i++)
    result_add_number(result, result_name(result, "values", case_parameter_name(file, i)),
                      case_parameter_value(file, i));
  for (int i = 0; i < case_signal_count(file); i++) {
    const Signal *signal = case_signal(file, i);
    const size_t count = signal->knots.count;
    result_add_list(result, result_name(result, "values", signal->name), count, signal->values, 1);
    double *times = result_add(
        result, (nekadj_array){result_name(result, "knots", signal->name), 1, {count}, NULL},
        false);
    for (int k = 0; times && k < signal->knots.count; k++) times[k] = knots_time(signal->knots, k);
  }
  for (const ControlType *const *type = CONTROL_TYPES; *type; type++) {
    Control control;
    if ((*type)->reaches == REACHES_INITIAL || task_is_declared(model->settings, (*type)->name) ||
        !control_init(&control, *type, &model->settings->problem))
      continue;
    const char *name = result_name(result, "values", control.name);
    if (!control_is_field(&control))
      result_add_number(result, name, control.value);
    else if (control.field == FIELD_VELOCITY)
      result_add(result, (nekadj_array){name, 2, {model->points.count, 3}, NULL}, true);
    else
      result_add(result, (nekadj_array){name, 1, {model->points.count}, NULL}, true);
  }
}

static bool describe(Call *call, Error *error) {
  (void)error;
  nekadj_result *result = call->result;
  const Model *model = &call->flow->model;
  const Settings *settings = model->settings;
  result_add_number(result, "dimension", settings->dimension);
  result_add_number(result, "order", settings->order);
  result_add_mesh(result, &model->points);
  add_elements(result, &model->points);
  add_initial_values(result, model);
  add_other_values(result, model);
  for (int i = 0; i < settings->numbers->listed_count; i++)
    result_add_number(result, result_name(result, "controls", settings->goal.controls[i].name), 1);
  return true;
}

nekadj_status nekadj_describe(nekadj_case *flow, nekadj_result **result) {
  return case_call((Call){.flow = flow}, NEEDS_CASE, describe, result);
}
