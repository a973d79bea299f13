#include "adjoint/controls/design.h"

#include <math.h>

#include "base/vector.h"

static const FieldControlMethods *methods_of(const Design *design, int control) {
  return design->goal.controls[control].type->methods;
}

static void take_given_coefficients(const Design *design, Coefficients *coefficients) {
  const Operators *operators = design->flow->operators;
  for (int i = 0; i < operators->field_count; i++)
    coefficients->materials[i] = operators->fields[i].given->material;
  coefficients->flow_rate = operators->problem.flow_rate.value;
}

static bool allocate(Design *design, Error *error) {
  const Operators *operators = design->flow->operators;
  const int count = design->goal.control_count;
  Pool *pool = &design->pool;
  design->starts = pool_take(pool, count + 1, sizeof *design->starts);
  for (int i = 0; design->starts && i < count; i++) {
    design->size += methods_of(design, i) ? design_field(design, i)->space.field_size : 1;
    design->starts[i + 1] = design->size;
    design->reaches |= design->goal.controls[i].reaches;
  }
  design->own = pool_take(pool, count, sizeof *design->own);
  design->changed = pool_doubles(pool, operators->whole.field_size);
  design->change = pool_doubles(pool, design->size);
  design->offsets = pool_doubles(pool, count);
  design->fields = pool_take(pool, operators->field_count, sizeof *design->fields);
  return pool_agree(pool, operators->space->mesh->comm, error);
}

static bool prepare_controls(Design *design, Error *error) {
  for (int i = 0; i < design->goal.control_count; i++) {
    const FieldControlMethods *methods = methods_of(design, i);
    if (!methods) continue;
    if (methods->prepare && !methods->prepare(design, i, error)) return false;
    methods->apply(design_part(design, design->change, i),
                   &design->fields[design->goal.controls[i].field]);
  }
  return true;
}

bool design_create(const Flow *flow, const Goal *goal, const double *initial, Design **created,
                   Error *error) {
  Design *design = *created = pool_create_owner(flow->space->mesh->comm, sizeof *design, error);
  if (!design) return false;
  design->flow = flow;
  design->goal = *goal;
  design->initial = design->base = initial;
  take_given_coefficients(design, &design->goal.coefficients);
  if (allocate(design, error) && prepare_controls(design, error)) return true;
  design_destroy(created);
  return false;
}

void design_destroy(Design **design) {
  if (*design) pool_free(&(*design)->pool);
  *design = NULL;
}

bool design_shift(const Design *design, Coefficients *coefficients, Error *error) {
  const Goal *goal = &design->goal;
  const Parametrization *parameters = &goal->parameters;
  take_given_coefficients(design, coefficients);
  if (parameters->shift &&
      !parameters->shift(parameters->context, design->offsets, coefficients, error))
    return false;
  for (const Control *control = goal->controls; control < goal->controls + goal->control_count;
       control++)
    if (control->type->coefficient)
      *control->type->coefficient(control, coefficients) +=
          design->offsets[control - goal->controls];
  for (int i = 0; i < design->flow->operators->field_count; i++) {
    const Material material = coefficients->materials[i];
    const double diffusivity = material_diffusivity(material);
    if (!(diffusivity > 0 && material.density > 0 && isfinite(diffusivity)))
      return error_set(error, ERROR_RUN, "the controls leave no positive %s and density",
                       i == FIELD_VELOCITY ? "viscosity" : "conductivity");
  }
  return true;
}

bool design_shift_transpose(const Design *design, Coefficients *weights, double *slopes,
                            Error *error) {
  const Goal *goal = &design->goal;
  for (int i = 0; i < goal->control_count; i++)
    if (goal->controls[i].type->coefficient)
      slopes[i] += *goal->controls[i].type->coefficient(&goal->controls[i], weights);
  return !goal->parameters.transpose ||
         goal->parameters.transpose(goal->parameters.context, weights, slopes, error);
}

void design_weigh_diffusivity(const Design *design, int field, double weight,
                              Coefficients *weights) {
  const Material material = design->goal.coefficients.materials[field];
  weights->materials[field].conductivity += weight / material.density;
  weights->materials[field].density -= weight * material_diffusivity(material) / material.density;
}

static bool apply_initial(Design *design, Error *error) {
  const Operators *operators = design->flow->operators;
  design->initial = design->changed;
  if (!(goal_reached_by_numbers(&design->goal) & REACHES_INITIAL))
    vector_copy(operators->whole.field_size, design->base, design->changed);
  else if (!flow_data_sample_initial(design->flow->data, design->changed, error))
    return false;
  for (int i = 0; i < operators->field_count; i++)
    if (design->fields[i].initial)
      vector_add(operators->fields[i].space.field_size, 1, design->fields[i].initial,
                 design->changed + operators->fields[i].start);
  return true;
}

bool design_apply(Design *design, const double *change, Error *error) {
  Goal *goal = &design->goal;
  if (change)
    vector_copy(design->size, change, design->change);
  else
    vector_zero(design->size, design->change);
  for (int i = 0; i < goal->control_count; i++)
    if (!methods_of(design, i)) design->offsets[i] = design->change[design->starts[i]];
  if (!error_agree(design->flow->space->mesh->comm,
                   design_shift(design, &goal->coefficients, error), error))
    return false;
  design->flow->data->flow_rate = goal->coefficients.flow_rate;
  return apply_initial(design, error) &&
         (design->reaches == REACHES_INITIAL ||
          flow_data_revise(design->flow->data, goal->coefficients.materials, design->fields,
                           error));
}

double design_part_dot(const Design *design, int control, const double *a, const double *b) {
  const FieldControlMethods *methods = methods_of(design, control);
  return methods ? methods->product(design, control, a, b) : *a * *b;
}

double design_part_norm(const Design *design, int control, const double *part) {
  return sqrt(design_part_dot(design, control, part, part));
}

double design_dot(const Design *design, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < design->goal.control_count; i++)
    sum += design_part_dot(design, i, design_part(design, a, i), design_part(design, b, i));
  return sum;
}

double design_field_size(const Design *design, int field, const double *final) {
  const Field *about = &design->flow->operators->fields[field];
  return fmax(space_rms(&about->space, design->initial + about->start),
              space_rms(&about->space, final + about->start));
}

double design_natural_norm(const Design *design, int control, double size, double duration,
                           double *part) {
  vector_zero(design_part_size(design, control), part);
  vector_fill(design->flow->space->mesh->node_count, size, part);
  const double norm = design_part_norm(design, control, part);
  const Control *about = &design->goal.controls[control];
  return about->type->rate
             ? norm / duration / design->flow->data->fields[about->field].source_factor
             : norm;
}

void design_mask(const Design *design, int control, double *part) {
  const FieldControlMethods *methods = methods_of(design, control);
  if (methods) methods->mask(design, control, part);
}

bool design_project(const Design *design, int control, double *part, Error *error) {
  const FieldControlMethods *methods = methods_of(design, control);
  return !methods || !methods->project || methods->project(design, control, part, error);
}
