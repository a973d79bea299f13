#include "sem/stepping/flow_data.h"

#include <math.h>

#include "base/vector.h"

static bool evaluate_source(const Field *field, const double *values, double time, double *source,
                            Error *error) {
  const Mesh *mesh = field->space.mesh;
  const StateFunction *reaction = &field->given->reaction;
  if (!reaction->evaluate)
    return space_sample(&field->space, &field->given->source, time, source, error);
  const StatePoints nodes = {time, mesh->node_count, mesh->positions, values};
  return error_agree(mesh->comm, reaction->evaluate(reaction->context, nodes, source, error),
                     error);
}

bool flow_data_sample_source(const FlowData *data, int field, const double *values, double time,
                             double *source, Error *error) {
  const Field *about = &data->operators->fields[field];
  const double *change = data->fields[field].change.source;
  if (!evaluate_source(about, values, time, source, error)) return false;
  if (change) vector_add(about->space.field_size, 1, change, source);
  return true;
}

static bool load_source(FlowData *data, int field, const double *values, double time,
                        Error *error) {
  const FieldData *self = &data->fields[field];
  if (!flow_data_sample_source(data, field, values, time, self->source, error)) return false;
  space_weigh(&data->operators->fields[field].space, self->source_factor, self->source,
              self->source);
  return true;
}

static bool sample_boundary(const FieldData *self, double time, Error *error) {
  return boundary_values_sample(&self->boundary, time, error) &&
         boundary_flux_sample(&self->flux, time, error);
}

// Boundary data are first needed a step after the start, which for a variable step may be far
// short of its ceiling.
static bool sample_first_boundary(const Stepping *stepping, const FieldData *self, Error *error) {
  const bool capped = stepping->variable && stepping->stop == STOP_AT_TIME;
  const double first =
      fmin(stepping->start_time + stepping->dt, capped ? stepping->end_time : INFINITY);
  const double soon = stepping->start_time + 1e-9 * (first - stepping->start_time);
  return sample_boundary(self, first, error) ||
         (stepping->variable && sample_boundary(self, soon, error));
}

static bool revise_field(FlowData *data, int index, Material material, FieldChange change,
                         Error *error) {
  const Field *field = &data->operators->fields[index];
  const bool reacts = field->given->reaction.evaluate != NULL;
  FieldData *self = &data->fields[index];
  self->material = material;
  self->diffusivity = material_diffusivity(material);
  self->source_factor = index == FIELD_VELOCITY ? 1 : 1 / material.density;
  self->change = change;
  self->boundary.change = change.boundary;
  if (!self->source && (reacts || change.source || !function_is_zero(&field->given->source)))
    self->source = pool_doubles(data->pool, field->space.field_size);
  if (reacts && !data->scratch)
    data->scratch = pool_doubles(data->pool, data->operators->space->field_size);
  return pool_agree(data->pool, field->space.mesh->comm, error) &&
         boundary_flux_revise(&self->flux, material.density, error) &&
         sample_first_boundary(&data->stepping, self, error) &&
         (!self->source || reacts ||
          load_source(data, index, NULL, data->stepping.start_time, error));
}

bool flow_data_create(Pool *pool, const Operators *operators, const Stepping *stepping,
                      FlowData **created, Error *error) {
  FlowData *data = *created = pool_take(pool, 1, sizeof *data);
  FieldData *fields = pool_take(pool, operators->field_count, sizeof *fields);
  if (!pool_agree(pool, operators->space->mesh->comm, error)) return false;
  *data = (FlowData){pool, operators, *stepping, fields,
                     .flow_rate = operators->problem.flow_rate.value};
  for (int i = 0; i < operators->field_count; i++) {
    fields[i].boundary = boundary_values_create(pool, operators->fields[i].boundary);
    if (!boundary_flux_init(&fields[i].flux, pool, operators->fields[i].boundary, error) ||
        !revise_field(data, i, operators->fields[i].given->material, (FieldChange){0}, error))
      return false;
  }
  return true;
}

bool flow_data_revise(FlowData *data, const Material *materials, const FieldChange *changes,
                      Error *error) {
  for (int i = 0; i < data->operators->field_count; i++)
    if (!revise_field(data, i, materials[i], changes[i], error)) return false;
  return true;
}

bool flow_data_update_sources(FlowData *data, const double *values, double time, Error *error) {
  for (int i = 0; i < data->operators->field_count; i++)
    if (field_source_varies(data->operators->fields[i].given) &&
        !load_source(data, i, values, time, error))
      return false;
  return true;
}

bool flow_data_update(FlowData *data, const double *values, double time, double later,
                      Error *error) {
  if (!flow_data_update_sources(data, values, time, error)) return false;
  for (const FieldData *self = data->fields; self < data->fields + data->operators->field_count;
       self++)
    if ((self->boundary.boundary->unsteady &&
         !boundary_values_sample(&self->boundary, later, error)) ||
        (self->flux.unsteady && !boundary_flux_sample(&self->flux, later, error)))
      return false;
  return true;
}

void flow_data_load_sources(const FlowData *data, double *load) {
  for (int i = 0; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    if (data->fields[i].source)
      vector_copy(field->space.field_size, data->fields[i].source, load + field->start);
    else
      vector_zero(field->space.field_size, load + field->start);
  }
}

bool flow_data_sample_initial(const FlowData *data, double *values, Error *error) {
  for (int i = 0; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    if (!space_sample(&field->space, &field->given->initial, data->stepping.start_time,
                      values + field->start, error))
      return false;
  }
  return true;
}

void flow_data_lift(const FlowData *data, const double *values, double *load) {
  for (int i = 0; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    boundary_add_stiffness(field->boundary, -data->fields[i].diffusivity, values + field->start,
                           load + field->start);
  }
}
