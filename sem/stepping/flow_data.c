#include "sem/stepping/flow_data.h"

#include <math.h>

#include "base/vector.h"

bool flow_data_sample_source(const FlowData *data, int field, double time, double *values,
                             Error *error) {
  const Field *about = &data->operators->fields[field];
  const double *change = data->fields[field].change.source;
  if (!space_sample(&about->space, &about->given->source, time, values, error)) return false;
  if (change) vector_add(about->space.field_size, 1, change, values);
  return true;
}

static bool load_source(FlowData *data, int field, double time, Error *error) {
  double *source = data->fields[field].source;
  if (!flow_data_sample_source(data, field, time, source, error)) return false;
  space_weigh(&data->operators->fields[field].space, 1, source, source);
  return true;
}

// Boundary values are first needed a step after the start, which for a variable step may be far
// short of its ceiling.
static bool sample_first_boundary(const Stepping *stepping, BoundaryValues *values, Error *error) {
  const bool capped = stepping->variable && stepping->stop == STOP_AT_TIME;
  const double first =
      fmin(stepping->start_time + stepping->dt, capped ? stepping->end_time : INFINITY);
  const double soon = stepping->start_time + 1e-9 * (first - stepping->start_time);
  return boundary_values_sample(values, first, error) ||
         (stepping->variable && boundary_values_sample(values, soon, error));
}

static bool revise_field(FlowData *data, int index, Material material, FieldChange change,
                         Error *error) {
  const Field *field = &data->operators->fields[index];
  FieldData *self = &data->fields[index];
  self->material = material;
  self->diffusivity = material_diffusivity(material);
  self->change = change;
  self->boundary.change = change.boundary;
  if (!self->source && (change.source || !function_is_zero(&field->given->source)))
    self->source = pool_doubles(data->pool, field->space.field_size);
  return pool_agree(data->pool, field->space.mesh->comm, error) &&
         sample_first_boundary(&data->stepping, &self->boundary, error) &&
         (!self->source || load_source(data, index, data->stepping.start_time, error));
}

bool flow_data_create(Pool *pool, const Operators *operators, const Stepping *stepping,
                      FlowData **created, Error *error) {
  FlowData *data = *created = pool_take(pool, 1, sizeof *data);
  FieldData *fields = pool_take(pool, operators->field_count, sizeof *fields);
  if (!pool_agree(pool, operators->space->mesh->comm, error)) return false;
  *data = (FlowData){pool, operators, *stepping, fields};
  for (int i = 0; i < operators->field_count; i++) {
    fields[i].boundary = boundary_values_create(pool, operators->fields[i].boundary);
    if (!revise_field(data, i, operators->fields[i].given->material, (FieldChange){0}, error))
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

bool flow_data_update(FlowData *data, double time, double later, Error *error) {
  for (int i = 0; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    if ((field->given->source.unsteady && !load_source(data, i, time, error)) ||
        (field->boundary->unsteady &&
         !boundary_values_sample(&data->fields[i].boundary, later, error)))
      return false;
  }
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
