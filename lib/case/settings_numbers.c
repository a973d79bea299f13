// The numbers of a case that follow its controls, and the chain rule back through them.
#include <math.h>

#include "adjoint/controls/design.h"
#include "base/vector.h"
#include "io/case/case_signals.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_fields.h"

// A conductivity that a control takes through zero must not turn into a Reynolds number.
static double conductivity_of(const GivenMaterial *given) {
  if (given->pinned) return *given->pinned;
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
  for (int i = 0; i < numbers->term_count; i++) {
    const double *direction = numbers->terms[i].direction;
    coefficients->terms[i] = numbers->terms[i];
    for (int axis = 0; axis < 3; axis++)
      coefficients->terms[i].direction[axis] = direction[axis] / length_of(direction);
  }
  return true;
}

static bool material_transpose(CaseFile *file, const GivenMaterial *given, Material by,
                               double *slopes, Error *error) {
  const double stretch = given->pinned ? 0 : given->reciprocal ? pow(conductivity_of(given), 2) : 1;
  return case_formulas_differentiate(file, &given->conductivity, by.conductivity * stretch, slopes,
                                     error) &&
         case_formulas_differentiate(file, &given->density, by.density, slopes, error);
}

// Lengthening the direction changes nothing.
static bool term_transpose(CaseFile *file, const TermNumbers *given, const TermNumbers *by,
                           double *slopes, Error *error) {
  const double *direction = given->direction, length = length_of(direction);
  const double along = vector_dot(3, direction, by->direction) / length / length;
  const struct {
    const double *number;
    double weight;
  } numbers[] = {{&given->window[0], by->window[0]},
                 {&given->window[1], by->window[1]},
                 {&direction[0], (by->direction[0] - along * direction[0]) / length},
                 {&direction[1], (by->direction[1] - along * direction[1]) / length},
                 {&direction[2], (by->direction[2] - along * direction[2]) / length},
                 {&given->smoothness, by->smoothness}};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    if (!case_formulas_differentiate(file, numbers[i].number, numbers[i].weight, slopes, error))
      return false;
  return true;
}

static bool shift_transpose(void *context, const Coefficients *by, double *slopes, Error *error) {
  const Numbers *numbers = context;
  for (int i = 0; i < numbers->field_count; i++)
    if (!material_transpose(numbers->file, &numbers->materials[i], by->materials[i], slopes, error))
      return false;
  for (int i = 0; i < numbers->term_count; i++)
    if (!term_transpose(numbers->file, &numbers->terms[i], &by->terms[i], slopes, error))
      return false;
  return case_formulas_differentiate(numbers->file, &numbers->flow_rate, by->flow_rate, slopes,
                                     error);
}

Parametrization settings_parametrization(Numbers *numbers) {
  return (Parametrization){shift, shift_transpose, numbers};
}

bool settings_follow_fluid(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  Numbers *numbers = settings->numbers = pool_take(&settings->pool, 1, sizeof *numbers);
  if (!numbers) return pool_check(&settings->pool, error);
  *numbers = (Numbers){.file = file};
  for (int i = 0; i < MAX_TERMS; i++)
    numbers->terms[i] = (TermNumbers){{-INFINITY, INFINITY}, {1, 0, 0}, 0};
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

void settings_pin_control(const Settings *settings, int control, const double *values) {
  const Control *about = &settings->goal.controls[control];
  if (about->signal)
    case_signal_pin(settings->file, case_signal_find(settings->file, about->name), values);
  else if (about->type->coefficient)
    settings->numbers->materials[about->field].pinned = values;
  else
    case_parameter_pin(settings->file, settings->numbers->parameters[control], values);
}

double settings_control_value(const Settings *settings, const Design *design, int control) {
  const Control *about = &design->goal.controls[control];
  Coefficients present = design->goal.coefficients;
  return about->type->coefficient
             ? *about->type->coefficient(about, &present)
             : case_parameter_value(settings->file, settings->numbers->parameters[control]);
}
