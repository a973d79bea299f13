#include "adjoint/controls/design.h"

#include <math.h>

#include "base/vector.h"

static const double ELEMENT_SHARE = 0.1;

static const FieldControlMethods *methods_of(const Design *design, int control) {
  return design->goal.controls[control].type->methods;
}

static void take_given_coefficients(const Design *design, Coefficients *coefficients) {
  const Operators *operators = design->flow->operators;
  for (int i = 0; i < operators->field_count; i++)
    coefficients->materials[i] = operators->fields[i].given->material;
  coefficients->flow_rate = operators->problem.flow_rate.value;
}

static size_t size_of_part(const Design *design, int control) {
  const Signal *signal = design->goal.controls[control].signal;
  if (signal) return signal->knots.count;
  return methods_of(design, control) ? design_field(design, control)->space.field_size : 1;
}

static bool allocate(Design *design, Error *error) {
  const Operators *operators = design->flow->operators;
  const int count = design->goal.control_count;
  Pool *pool = &design->pool;
  design->starts = pool_take(pool, count + 1, sizeof *design->starts);
  for (int i = 0; design->starts && i < count; i++)
    design->starts[i + 1] = design->size += size_of_part(design, i);
  design->reaches = goal_reaches(&design->goal);
  design->number_count = goal_numbers_before(&design->goal, count);
  design->own = pool_take(pool, count, sizeof *design->own);
  design->changed = pool_doubles(pool, operators->whole.field_size);
  design->change = pool_doubles(pool, design->size);
  design->offsets = pool_doubles(pool, design->number_count);
  design->fields = pool_take(pool, operators->field_count, sizeof *design->fields);
  design->replacements = pool_take(pool, operators->field_count, sizeof *design->replacements);
  return pool_agree(pool, operators->space->mesh->comm, error);
}

static const double *keep_nodal(Design *design, const double *values) {
  if (!(design->reaches & REACHES_MESH)) return values;
  const size_t nodes = design->flow->space->mesh->node_count;
  double *copy = pool_doubles(&design->pool, nodes);
  if (copy) vector_copy(nodes, values, copy);
  return copy;
}

bool design_anchor(Design *design, Error *error) {
  const Space *space = design->flow->space;
  design->mass = keep_nodal(design, space->mass);
  design->inverse_mass = keep_nodal(design, space->inverse_mass);
  design->volume = space->volume;
  if (!pool_agree(&design->pool, space->mesh->comm, error)) return false;
  for (int i = 0; i < design->goal.control_count; i++) {
    const FieldControlMethods *methods = methods_of(design, i);
    if (!methods) continue;
    if (methods->prepare && !methods->prepare(design, i, error)) return false;
    if (methods->apply)
      methods->apply(design_part(design, design->change, i),
                     &design->fields[design->goal.controls[i].field]);
  }
  return true;
}

void design_rebase(const Design *design, int control, double *part) {
  if (design->moves == 0) return;
  const Space *space = &design_field(design, control)->space;
  const size_t nodes = space->mesh->node_count;
  for (size_t at = 0; at < space->field_size; at += nodes)
    for (size_t i = 0; i < nodes; i++)
      part[at + i] *= design->inverse_mass[i] / space->inverse_mass[i];
}

void design_spread_signals(const Design *design, double time, double factor, const double *slopes,
                           double *numbers) {
  const Goal *goal = &design->goal;
  for (int i = 0; i < goal->control_count; i++)
    if (goal->controls[i].signal)
      knots_spread(goal->controls[i].signal->knots, time, factor * slopes[i],
                   numbers + goal_first_number(goal, i));
}

bool design_create(const Flow *flow, const Goal *goal, const double *initial, Design **created,
                   Error *error) {
  Design *design = *created = pool_create_owner(flow->space->mesh->comm, sizeof *design, error);
  if (!design) return false;
  design->flow = flow;
  design->goal = *goal;
  design->initial = design->base = initial;
  take_given_coefficients(design, &design->goal.coefficients);
  design->placed = true;
  if (allocate(design, error) && design_anchor(design, error)) return true;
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
  if (!(goal_resampled(&design->goal) & REACHES_INITIAL))
    vector_copy(operators->whole.field_size, design->base, design->changed);
  else if (!flow_data_sample_initial(design->flow->data, design->changed, error))
    return false;
  for (int i = 0; i < operators->field_count; i++) {
    const size_t size = operators->fields[i].space.field_size;
    double *values = design->changed + operators->fields[i].start;
    if (design->replacements[i])
      vector_copy(size, design->replacements[i], values);
    else if (design->fields[i].initial)
      vector_add(size, 1, design->fields[i].initial, values);
  }
  return true;
}

static void take_change(Design *design, const double *change) {
  const Goal *goal = &design->goal;
  for (int i = 0; i < goal->control_count; i++) {
    const Control *control = &goal->controls[i];
    double *part = design_part(design, design->change, i);
    const size_t size = design_part_size(design, i);
    for (size_t at = 0; at < size; at++) {
      const double wanted = change ? design_part(design, change, i)[at] : 0;
      if (control->reaches & REACHES_MESH && wanted != part[at]) design->placed = false;
      part[at] = wanted;
    }
    if (!control_is_field(control))
      vector_copy(size, part, design->offsets + goal_first_number(goal, i));
  }
}

// Setting the operators up again is dear, so a mesh that stays as it is is spared that.
static bool place_mesh(Design *design, Error *error) {
  if (!(design->reaches & REACHES_MESH) ||
      mesh_max(design->flow->space->mesh, !design->placed) == 0)
    return true;
  const Mover *mover = &design->goal.mover;
  const int shape = goal_find_control(&design->goal, &SHAPE_CONTROL);
  design->moves++;
  return design->placed = mover->move(
             mover->context, shape < 0 ? NULL : design_part(design, design->change, shape), error);
}

bool design_apply(Design *design, const double *change, Error *error) {
  Goal *goal = &design->goal;
  take_change(design, change);
  if (!error_agree(design->flow->space->mesh->comm,
                   design_shift(design, &goal->coefficients, error), error) ||
      !place_mesh(design, error))
    return false;
  design->flow->data->flow_rate = goal->coefficients.flow_rate;
  return apply_initial(design, error) &&
         (design->reaches == REACHES_INITIAL ||
          flow_data_revise(design->flow->data, goal->coefficients.materials, design->fields,
                           error));
}

bool design_withdraw(Design *design, Error *error) {
  for (int i = 0; i < design->flow->operators->field_count; i++) {
    design->fields[i] = (FieldChange){0};
    design->replacements[i] = NULL;
  }
  return design_apply(design, NULL, error);
}

double design_part_dot(const Design *design, int control, const double *a, const double *b) {
  const FieldControlMethods *methods = methods_of(design, control);
  return methods ? space_weighted_dot(&design_field(design, control)->space,
                                      methods->weights(design, control), a, b)
                 : vector_dot(design_part_size(design, control), a, b);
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
  const Control *about = &design->goal.controls[control];
  const Mesh *mesh = design->flow->space->mesh;
  if (about->reaches & REACHES_MESH)
    size =
        ELEMENT_SHARE * pow(design->volume / (double)mesh->total_elements, 1.0 / mesh->dimension);
  vector_zero(design_part_size(design, control), part);
  vector_fill(mesh->node_count, size, part);
  const double norm = design_part_norm(design, control, part);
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
