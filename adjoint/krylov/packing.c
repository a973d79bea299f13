// Each copy of a shared node is weighed by the root of its own rank's part of the mass.
#include "adjoint/krylov/packing.h"

#include <math.h>

#include "base/vector.h"

static Slices slices_of(Pool *pool, const StateParts *parts) {
  int count = 0;
  for (const StatePart *part = parts->first; part; part = part->next) count++;
  Slice *items = pool_take(pool, count, sizeof *items);
  count = 0;
  for (const StatePart *part = parts->first; items && part; part = part->next) {
    const PartKind kind = part->type.kind;
    if (part->type.roles & PART_CARRIED)
      items[count++] = (Slice){kind == PART_FIELD || kind == PART_LOAD ? PART_WEIGHED : kind,
                               part->bytes / sizeof(double)};
  }
  return (Slices){count, items};
}

bool packing_init(Packing *packing, Pool *pool, const Operators *operators, const StateParts *parts,
                  double dt, Error *error) {
  const Space *space = operators->space;
  *packing = (Packing){operators,
                       parts,
                       dt,
                       pool_doubles(pool, space->mesh->node_count),
                       parts_bytes(parts, PART_CARRIED) / sizeof(double),
                       slices_of(pool, parts)};
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  for (LocalIndex i = 0; i < space->mesh->node_count; i++)
    packing->root_mass[i] = sqrt(space->mass[i]);
  return true;
}

// A pressure acts through its gradient over a cell, and has no mass of its own in the product.
static double scale_of(const Packing *packing, const StatePart *part) {
  const Space *space = packing->operators->space;
  const double cell =
      space->volume / ((double)space->mesh->total_elements * space->element_pressures);
  const double of_pressure = sqrt(cell) / pow(cell, 1.0 / space->mesh->dimension);
  return pow(packing->dt * (part->type.kind == PART_PRESSURE ? of_pressure : 1),
             part->type.dt_power);
}

// A constant pressure moves nothing and never decays, so it would pass for a neutral mode.
static void weigh(const Packing *packing, const StatePart *part, double *values) {
  const Field *field = &packing->operators->fields[part->field];
  if (part->type.kind == PART_PRESSURE)
    solver_remove_constant(field->boundary, values);
  else if (part->type.kind != PART_NUMBERS)
    space_scale_nodes(&field->space, packing->root_mass, values);
}

void packing_pack(const Packing *packing, double *vector) {
  for (const StatePart *part = packing->parts->first; part; part = part->next) {
    if (!(part->type.roles & PART_CARRIED)) continue;
    const size_t size = part->bytes / sizeof *vector;
    vector_copy(size, part->data, vector);
    vector_scale(size, scale_of(packing, part), vector);
    if (part->type.kind == PART_LOAD)
      boundary_load_to_field(packing->operators->fields[part->field].boundary, vector, vector);
    weigh(packing, part, vector);
    vector += size;
  }
}

// The copies of a shared node get their weighted mean, so that rounding cannot part them. An
// iterative solver's guesses belong to the last vector, and are dropped.
void packing_unpack(const Packing *packing, const double *vector) {
  parts_zero(packing->parts, PART_GUESS);
  for (const StatePart *part = packing->parts->first; part; part = part->next) {
    if (!(part->type.roles & PART_CARRIED)) continue;
    const size_t size = part->bytes / sizeof *vector;
    double *values = part->data;
    vector_copy(size, vector, values);
    vector_scale(size, 1 / scale_of(packing, part), values);
    weigh(packing, part, values);
    if (part->type.kind == PART_FIELD)
      boundary_load_to_field(packing->operators->fields[part->field].boundary, values, values);
    vector += size;
  }
}

bool packed_field_init(PackedField *self, Pool *pool, const Operators *operators, bool is_complex,
                       Error *error) {
  const PartType type = {NULL, PART_FIELD, PART_CARRIED, 0};
  self->parts = (StateParts){pool, operators->layout, NULL};
  self->field.real = parts_add_fields(&self->parts, type);
  self->field.imaginary = is_complex ? parts_add_fields(&self->parts, type) : NULL;
  return packing_init(&self->packing, pool, operators, &self->parts, 1, error);
}
