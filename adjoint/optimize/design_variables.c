#include "adjoint/optimize/design_variables.h"

#include <math.h>

#include "base/vector.h"

static double coordinate_of(const Control *control, double value) {
  if (control->type->positive)
    return value > 0 ? control->value * log(value / control->value) : -INFINITY;
  return control->signal ? value : value - control->value;
}

bool variables_init(DesignVariables *variables, Pool *pool, Design *design,
                    const Formulation *formulation, Error *error) {
  const Goal *goal = &design->goal;
  *variables = (DesignVariables){
      design,
      formulation->bounds,
      pool_take(pool, goal->control_count, sizeof(Range)),
      formulation->initial_energy > 0 ? goal_find_control(goal, &INITIAL_CONTROL) : -1,
      sqrt(2 * formulation->initial_energy),
      NULL,
      pool_doubles(pool, design->number_count),
      pool_doubles(pool, design->size)};
  if (!pool_agree(pool, design->flow->space->mesh->comm, error)) return false;
  for (int i = 0; i < goal->control_count; i++) {
    const Control *control = &goal->controls[i];
    const Range values =
        formulation->bounds ? formulation->bounds[i] : (Range){-INFINITY, INFINITY};
    variables->bounds[i] =
        (Range){coordinate_of(control, values.lowest), coordinate_of(control, values.highest)};
    if (control->signal)
      vector_copy(control->signal->knots.count, control->signal->values,
                  variables->given + goal_first_number(goal, i));
  }
  return goal_find_control(goal, &SHAPE_CONTROL) < 0 ||
         smoother_create(design->flow->operators, formulation->movable, &variables->smoother,
                         error);
}

void variables_free(DesignVariables *variables) {
  smoother_destroy(&variables->smoother);
}

void variables_origin(const DesignVariables *variables, double *point) {
  const Design *design = variables->design;
  vector_zero(design->size, point);
  for (int i = 0; i < design->goal.control_count; i++)
    if (design->goal.controls[i].signal)
      vector_copy(design_part_size(design, i),
                  variables->given + goal_first_number(&design->goal, i),
                  design_part(design, point, i));
}

// An iterative solver's tolerance is absolute, so it is given a field of unit size; and twice,
// since what the first pass leaves may be small.
bool variables_constrain(const DesignVariables *variables, int control, double *part,
                         Error *error) {
  const Design *design = variables->design;
  design_mask(design, control, part);
  const Control *about = &design->goal.controls[control];
  if (!about->type->projected_in_search) return true;
  const size_t size = design_part_size(design, control);
  for (int pass = 0; pass < 2; pass++) {
    const double typical =
        design_part_norm(design, control, part) / sqrt(design->flow->space->volume);
    if (!isnormal(typical)) break;
    vector_scale(size, 1 / typical, part);
    if (!design_project(design, control, part, error)) return false;
    vector_scale(size, typical, part);
  }
  return true;
}

double variables_stretch(const DesignVariables *variables, int control, const double *point) {
  const Design *design = variables->design;
  const Control *about = &design->goal.controls[control];
  const double *part = design_part(design, point, control);
  if (about->type->positive) return exp(*part / about->value);
  const double norm = control == variables->sphere ? design_part_norm(design, control, part) : 0;
  return norm > 0 ? variables->radius / norm : 1;
}

// Rounding must not carry a value that lies on a bound past it.
static double keep_within(Range bounds, double given, double offset) {
  if (given + offset > bounds.highest) offset = bounds.highest - given;
  if (given + offset < bounds.lowest) offset = bounds.lowest - given;
  if (given + offset > bounds.highest) return nextafter(offset, -INFINITY);
  return given + offset < bounds.lowest ? nextafter(offset, INFINITY) : offset;
}

static void map_numbers(const DesignVariables *variables, int control, double *part) {
  const Design *design = variables->design;
  const Control *about = &design->goal.controls[control];
  const double *given =
      about->signal ? variables->given + goal_first_number(&design->goal, control) : &about->value;
  for (size_t k = 0; k < design_part_size(design, control); k++) {
    if (about->signal) part[k] -= given[k];
    if (about->type->positive) part[k] = about->value * expm1(part[k] / about->value);
    if (variables->of_values)
      part[k] = keep_within(variables->of_values[control], given[k], part[k]);
  }
}

bool variables_apply(const DesignVariables *variables, const double *point, Error *error) {
  Design *design = variables->design;
  vector_copy(design->size, point, variables->change);
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *about = &design->goal.controls[i];
    double *part = design_part(design, variables->change, i);
    if (!control_is_field(about)) map_numbers(variables, i, part);
    if (i == variables->sphere)
      vector_scale(design_part_size(design, i), variables_stretch(variables, i, point), part);
    if (about->type == &SHAPE_CONTROL && !smoother_apply(variables->smoother, part, error))
      return false;
  }
  return design_apply(design, variables->change, error) &&
         (!variables->smoother || smoother_check(variables->smoother, design->flow->space, error));
}

bool variables_pull_back(const DesignVariables *variables, const double *point, double factor,
                         double *gradient, Error *error) {
  const Design *design = variables->design;
  for (int i = 0; i < design->goal.control_count; i++) {
    const size_t size = design_part_size(design, i);
    double *part = design_part(design, gradient, i);
    if (!(design->goal.controls[i].type == &SHAPE_CONTROL
              ? smoother_transpose(variables->smoother, part, error)
              : variables_constrain(variables, i, part, error)))
      return false;
    if (i == variables->sphere) {
      const double *normal = design_part(design, variables->change, i);
      const double outward = design_part_dot(design, i, normal, part);
      vector_add(size, -outward / (variables->radius * variables->radius), normal, part);
    }
    vector_scale(size, factor * variables_stretch(variables, i, point), part);
  }
  return true;
}
