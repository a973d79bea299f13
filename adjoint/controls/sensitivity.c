#include "adjoint/controls/sensitivity.h"

#include "base/vector.h"
#include "sem/stepping/filtering.h"
#include "sem/stepping/reaction.h"

static const Operators *operators_of(const Sensitivity *self) {
  return self->design->flow->operators;
}

static unsigned unsteady_data(const Field *field) {
  return (field_source_varies(field->given) ? REACHES_SOURCE : 0) |
         (field->boundary->unsteady ? REACHES_BOUNDARY : 0);
}

static unsigned any_unsteady_data(const Operators *operators) {
  unsigned kinds = 0;
  for (int i = 0; i < operators->field_count; i++) kinds |= unsteady_data(&operators->fields[i]);
  return kinds;
}

// A mesh that moves reaches only a source that is there.
static bool controls_source(const Design *design) {
  const Operators *operators = design->flow->operators;
  const Goal *goal = &design->goal;
  bool controlled = false;
  for (int i = 0; i < goal->control_count; i++)
    controlled |= (goal->controls[i].reaches & (REACHES_SOURCE | REACHES_MESH)) == REACHES_SOURCE;
  for (int i = 0; i < operators->field_count; i++) {
    const FieldProblem *given = operators->fields[i].given;
    controlled |= !function_is_zero(&given->source) || given->reaction.evaluate;
  }
  return controlled;
}

// Its arrays lie in this order.
static void declare_shape(const ShapeLoad *shape, StateParts *parts) {
  const Slice slices[] = {{PART_ELEMENTS, shape->by.points - shape->convected},
                          {PART_ELEMENTS, shape->by.nodes - shape->by.points},
                          {PART_LOAD, shape->point_masses - shape->by.nodes},
                          {PART_ELEMENTS, shape->areas - shape->point_masses},
                          {PART_FACES, shape->periods - shape->areas},
                          {PART_SUMS, shape->all + shape->size - shape->periods}};
  parts_add_sliced(parts, "by_shape", shape->all, 1,
                   (Slices){sizeof slices / sizeof *slices, slices});
}

Sensitivity sensitivity_plan(const Design *design, StateParts *parts) {
  const Operators *operators = design->flow->operators;
  const size_t size = operators->whole.field_size;
  Pool *pool = parts->pool;
  Sensitivity self = {design, .initial = pool_doubles(pool, size),
                      .slopes = pool_doubles(pool, design->number_count),
                      .scratch = pool_doubles(pool, size), .weighed = pool_doubles(pool, size)};
  if (design->reaches & REACHES_SOURCE)
    self.source = parts_add_fields(parts, (PartType){"by_force", .kind = PART_FIELD});
  if (design->reaches & REACHES_BOUNDARY)
    self.boundary = parts_add_fields(parts, (PartType){"by_boundary", .kind = PART_LOAD});
  if (design->reaches & REACHES_DIFFUSIVITY)
    self.diffusivity = parts_add_array(parts, "by_viscosity", PART_SUMS, operators->field_count);
  if (design->reaches & REACHES_FLOW_RATE)
    self.flow_rate = parts_add_array(parts, "by_flow_rate", PART_SUMS, 1);
  if (design->reaches & REACHES_DENSITY)
    self.density = parts_add_array(parts, "by_density", PART_SUMS, operators->field_count);
  for (int i = 0; design->reaches & REACHES_FLUX && i < operators->field_count; i++) {
    self.flux |= design->flow->data->fields[i].flux.load != NULL;
    self.solution |= design->flow->data->fields[i].flux.rates != NULL;
  }
  if (self.flux || goal_resampled(&design->goal) & any_unsteady_data(operators))
    self.unsteady = parts_add_numbers(parts, "by_numbers", design->number_count);
  if (design->reaches & REACHES_MESH)
    self.shape =
        shape_load_create(pool, operators->space, convection_shape_size(operators->convection));
  if (self.shape) declare_shape(self.shape, parts);
  return self;
}

static bool through_function(const Sensitivity *self, const Space *space,
                             const VectorFunction *function, double time, const double *load,
                             Error *error) {
  if (self->shape) space_sample_shape(space, function, time, load, self->shape->by.nodes);
  return space_sample_transpose(space, function, time, load, self->slopes, error);
}

// Adds to self->slopes this rank's part of what the numbers do through one kind of a field's data,
// and to the shape load what the mesh does.
static bool through_data(const Sensitivity *self, const Field *field, unsigned kind,
                         const double *derivative, double time, Error *error) {
  const Space *space = &field->space;
  const ptrdiff_t index = field - operators_of(self)->fields;
  derivative += field->start;
  if (kind == REACHES_INITIAL)
    return self->design->replacements[index] ||
           through_function(self, space, &field->given->initial, time, derivative, error);
  if (kind == REACHES_BOUNDARY) {
    if (self->shape)
      boundary_sample_shape(field->boundary, time, derivative, self->shape->by.nodes);
    return boundary_sample_transpose(field->boundary, time, derivative, self->slopes, error);
  }
  const FieldData *data = &self->design->flow->data->fields[index];
  if (self->shape && data->source)
    shape_load_add_masses(self->shape, space->components, 1, data->source, derivative);
  space_weigh(space, data->source_factor, derivative, self->weighed);
  return through_function(self, space, &field->given->source, time, self->weighed, error);
}

// The same for every field whose data of that kind are steady, or for every other.
static bool through_fields(const Sensitivity *self, unsigned kind, bool unsteady,
                           const double *derivative, double time, Error *error) {
  const Operators *operators = operators_of(self);
  if (!(goal_resampled(&self->design->goal) & kind)) return true;
  for (int i = 0; i < operators->field_count; i++) {
    const Field *field = &operators->fields[i];
    if (((unsteady_data(field) & kind) != 0) == unsteady &&
        !through_data(self, field, kind, derivative, time, error))
      return false;
  }
  return true;
}

static bool through_steady_data(const Sensitivity *self, Error *error) {
  const double start = self->design->flow->stepping.start_time;
  Coefficients by = {.flow_rate = self->flow_rate ? *self->flow_rate : 0};
  for (int i = 0; self->diffusivity && i < operators_of(self)->field_count; i++)
    design_weigh_diffusivity(self->design, i, self->diffusivity[i], &by);
  for (int i = 0; self->density && i < operators_of(self)->field_count; i++)
    by.materials[i].density += self->density[i];
  return through_fields(self, REACHES_INITIAL, false, self->initial, start, error) &&
         through_fields(self, REACHES_SOURCE, false, self->source, start, error) &&
         through_fields(self, REACHES_BOUNDARY, false, self->boundary, start, error) &&
         (!(self->diffusivity || self->flow_rate) ||
          design_shift_transpose(self->design, &by, self->slopes, error));
}

// It comes last, since all data add to the shape load.
static bool through_mesh(const Sensitivity *self, bool found, Error *error) {
  if (!self->shape) return found;
  convection_settle_shape(operators_of(self)->convection, self->shape);
  shape_load_settle(self->shape);
  return found && deformation_transpose(self->design->goal.mover.deformation, self->shape->by,
                                        self->slopes, error);
}

// Adds the ranks' parts up, if all have found theirs.
static bool sum_slopes(const Sensitivity *self, bool found, Error *error) {
  const Mesh *mesh = self->design->flow->space->mesh;
  if (!error_agree(mesh->comm, found, error)) return false;
  mesh_sums(mesh, self->design->goal.control_count, self->slopes);
  return true;
}

static bool varies(const Sensitivity *self, unsigned kind) {
  return goal_resampled(&self->design->goal) & any_unsteady_data(operators_of(self)) & kind;
}

static void clear_slopes(const Sensitivity *self) {
  vector_zero(self->design->goal.control_count, self->slopes);
}

// Keeps the slopes of one step.
static bool keep_slopes(const Sensitivity *self, double factor, double time, bool found,
                        Error *error) {
  if (!sum_slopes(self, found, error)) return false;
  vector_add(self->design->goal.control_count, factor, self->slopes, self->unsteady);
  design_spread_signals(self->design, time, factor, self->slopes, self->unsteady);
  return true;
}

// A scalar's source is divided by its density, and so is a filter's relaxation of it.
static void add_density_of_sources(const Sensitivity *self, double factor, const double *adjoint,
                                   const FlowState *state) {
  const FlowData *data = self->design->flow->data;
  for (int i = FIELD_VELOCITY + 1; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    if (data->fields[i].source)
      self->density[i] -=
          factor / data->fields[i].material.density *
          vector_dot(field->space.field_size, adjoint + field->start, data->fields[i].source);
  }
  filtering_relax_by_density(self->design->flow, factor, state->values, adjoint, self->weighed,
                             self->density);
}

bool sensitivity_add_source(const Sensitivity *self, double factor, const double *field,
                            const FlowState *state, Error *error) {
  if (controls_source(self->design))
    vector_add(operators_of(self)->whole.field_size, factor, field, self->source);
  FlowData *data = self->design->flow->data;
  if ((self->density || self->shape) &&
      !flow_data_update_sources(data, state->values, state->clock.time, error))
    return false;
  if (self->density) add_density_of_sources(self, factor, field, state);
  if (!varies(self, REACHES_SOURCE)) return true;
  if (self->shape) reaction_add_shape(data, state, field, self->shape->by.nodes);
  clear_slopes(self);
  const bool found = through_fields(self, REACHES_SOURCE, true, field, state->clock.time, error) &&
                     reaction_add_slopes(data, state, field, self->slopes, error);
  return keep_slopes(self, factor, state->clock.time, found, error);
}

bool sensitivity_add_boundary(const Sensitivity *self, double factor, const double *load,
                              double time, Error *error) {
  operators_add_patches(operators_of(self), factor, load, self->boundary);
  if (!varies(self, REACHES_BOUNDARY)) return true;
  clear_slopes(self);
  return keep_slopes(self, factor, time,
                     through_fields(self, REACHES_BOUNDARY, true, load, time, error), error);
}

bool sensitivity_add_flux(const Sensitivity *self, double factor, const double *adjoint,
                          const double *solution, double time, Error *error) {
  clear_slopes(self);
  bool found = true;
  for (int i = 0; found && i < operators_of(self)->field_count; i++) {
    const size_t start = operators_of(self)->fields[i].start;
    double by_density = 0;
    found = boundary_flux_transpose(&self->design->flow->data->fields[i].flux, time,
                                    adjoint + start, solution ? solution + start : NULL,
                                    self->slopes, &by_density, self->shape, error);
    if (self->density) self->density[i] += factor * by_density;
  }
  return keep_slopes(self, factor, time, found, error);
}

void sensitivity_add_diffusivity(const Sensitivity *self, const double *adjoint,
                                 const double *stress) {
  for (int i = 0; i < operators_of(self)->field_count; i++) {
    const Field *field = &operators_of(self)->fields[i];
    self->diffusivity[i] -=
        vector_dot(field->space.field_size, adjoint + field->start, stress + field->start);
  }
}

bool sensitivity_finish(const Sensitivity *self, const double *slopes, double *gradient,
                        Error *error) {
  const Design *design = self->design;
  vector_zero(design->number_count, self->slopes);
  if (!sum_slopes(self, through_mesh(self, through_steady_data(self, error), error), error))
    return false;
  design_spread_signals(design, design->flow->stepping.start_time, 1, self->slopes, self->slopes);
  vector_add(design->number_count, 1, slopes, self->slopes);
  if (self->unsteady) vector_add(design->number_count, 1, self->unsteady, self->slopes);
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *control = &design->goal.controls[i];
    double *part = design_part(design, gradient, i);
    if (control_is_field(control))
      control->type->methods->transpose(self, i, part);
    else
      vector_copy(design_part_size(design, i), self->slopes + goal_first_number(&design->goal, i),
                  part);
  }
  return true;
}
