// Each copy of a shared node is weighed by the root of its own rank's part of the mass.
#include "adjoint/stability/packing.h"

#include <math.h>

#include "base/vector.h"
#include "sem/solvers/solver.h"

bool packing_init(Packing *packing, Pool *pool, const Boundary *boundary, Error *error) {
  const Space *space = boundary->space;
  *packing = (Packing){.boundary = boundary, .root_mass = pool_doubles(pool, space->field_size)};
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  for (size_t i = 0; i < space->field_size; i++)
    packing->root_mass[i] = sqrt(space->mass[i % space->mesh->node_count]);
  return true;
}

static size_t length(const Packing *packing, const PackedArray *array) {
  const Space *space = packing->boundary->space;
  return array->kind == PACKED_PRESSURE ? space->pressure_size : space->field_size;
}

void packing_add(Packing *packing, PackedArray array) {
  if (!array.data) return;
  packing->arrays[packing->count++] = array;
  packing->size += length(packing, &array);
}

static void weigh(const Packing *packing, double *values) {
  for (size_t i = 0; i < packing->boundary->space->field_size; i++)
    values[i] *= packing->root_mass[i];
}

// A constant pressure moves nothing and never decays, so it would pass for a neutral mode.
void packing_pack(const Packing *packing, double *vector) {
  for (int i = 0; i < packing->count; i++) {
    const PackedArray *array = &packing->arrays[i];
    const size_t size = length(packing, array);
    vector_copy(size, array->data, vector);
    vector_scale(size, array->scale, vector);
    if (array->kind == PACKED_LOAD) boundary_load_to_field(packing->boundary, vector, vector);
    if (array->kind == PACKED_PRESSURE)
      solver_remove_constant(packing->boundary, vector);
    else
      weigh(packing, vector);
    vector += size;
  }
}

// The copies of a shared node get their weighted mean, so that rounding cannot part them.
void packing_unpack(const Packing *packing, const double *vector) {
  for (int i = 0; i < packing->count; i++) {
    const PackedArray *array = &packing->arrays[i];
    const size_t size = length(packing, array);
    vector_copy(size, vector, array->data);
    vector_scale(size, 1 / array->scale, array->data);
    if (array->kind == PACKED_PRESSURE)
      solver_remove_constant(packing->boundary, array->data);
    else
      weigh(packing, array->data);
    if (array->kind == PACKED_FIELD)
      boundary_load_to_field(packing->boundary, array->data, array->data);
    vector += size;
  }
}
