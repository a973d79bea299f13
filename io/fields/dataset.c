#include "io/fields/dataset.h"

#include <string.h>

#include "base/vector.h"
#include "io/fields/field_name.h"
#include "sem/space/tensor.h"

static void gather_velocity(const Space *space, LocalIndex element, const double *field,
                            double *values) {
  const Mesh *mesh = space->mesh;
  vector_zero(3 * (size_t)mesh->element_size, values);
  mesh_gather(mesh, element, mesh->dimension, field, values);
}

static void gather_scalar(const Space *space, LocalIndex element, const double *field,
                          double *values) {
  mesh_gather(space->mesh, element, 1, field, values);
}

static void gather_tensor(const Space *space, LocalIndex element, const double *field,
                          double *values) {
  tensor_gather(space->mesh, element, field, values);
}

static void copy_positions(const Space *space, LocalIndex element, const double *positions,
                           double *values) {
  const size_t size = (size_t)space->mesh->dimension * space->mesh->element_size;
  vector_zero(3 * (size_t)space->mesh->element_size, values);
  vector_copy(size, positions + element * size, values);
}

static const struct {
  int columns;
  void (*evaluate)(const Space *space, LocalIndex element, const double *from, double *values);
} KINDS[] = {[DATASET_VELOCITY] = {3, gather_velocity},
             [DATASET_SCALAR] = {1, gather_scalar},
             [DATASET_PRESSURE] = {1, space_element_pressure},
             [DATASET_TENSOR] = {TENSOR_ENTRIES, gather_tensor},
             [DATASET_VORTICITY] = {3, vortex_vorticity},
             [DATASET_Q] = {1, vortex_q},
             [DATASET_POSITIONS] = {3, copy_positions}};

int dataset_columns(DatasetKind kind) {
  return KINDS[kind].columns;
}

void dataset_evaluate(const Dataset *dataset, const Space *space, LocalIndex element,
                      double *values) {
  KINDS[dataset->kind].evaluate(space, element, dataset->values, values);
  if (dataset->spanwise)
    gather_scalar(space, element, dataset->spanwise,
                  values + 2 * (size_t)space->mesh->element_size);
  const int count = dataset_columns(dataset->kind) * space->mesh->element_size;
  for (int i = 0; i < count; i++) values[i] *= dataset->scale;
}

Instant dataset_instant(const Dataset *dataset, double start_time, Instant now) {
  const bool final = strncmp(dataset->name, FIELD_FINAL "/", strlen(FIELD_FINAL "/")) == 0;
  return final ? now : (Instant){start_time, 0};
}
