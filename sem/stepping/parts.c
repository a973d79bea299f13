#include "sem/stepping/parts.h"

#include <string.h>

size_t slices_size(Slices slices) {
  size_t size = 0;
  for (int i = 0; i < slices.count; i++) size += slices.items[i].size;
  return size;
}

static void append(StateParts *parts, StatePart part) {
  StatePart **end = &parts->first;
  while (*end) end = &(*end)->next;
  part.next = NULL;
  *end = pool_take(parts->pool, 1, sizeof **end);
  if (*end) **end = part;
}

void parts_add(StateParts *parts, PartType type, void *data, size_t bytes) {
  append(parts, (StatePart){.type = type, .data = data, .bytes = bytes});
}

static double *add_doubles(StateParts *parts, PartType type, size_t count) {
  double *data = pool_doubles(parts->pool, count);
  parts_add(parts, type, data, count * sizeof *data);
  return data;
}

void parts_add_plain(StateParts *parts, const char *name, void *data, size_t bytes) {
  parts_add(parts, (PartType){.name = name}, data, bytes);
}

void parts_add_sliced(StateParts *parts, const char *name, double *data, size_t count,
                      Slices slices) {
  Slice *items = pool_take(parts->pool, slices.count, sizeof *items);
  if (!items) return;
  for (int i = 0; i < slices.count; i++) items[i] = slices.items[i];
  append(parts, (StatePart){.type = {.name = name},
                            .data = data,
                            .bytes = count * slices_size(slices) * sizeof *data,
                            .slices = {slices.count, items}});
}

double *parts_add_pressure(StateParts *parts, PartType type) {
  type.kind = PART_PRESSURE;
  return add_doubles(parts, type, parts->layout.pressures);
}

double *parts_add_numbers(StateParts *parts, const char *name, size_t count) {
  return parts_add_array(parts, name, PART_NUMBERS, count);
}

double *parts_add_array(StateParts *parts, const char *name, PartKind kind, size_t count) {
  return add_doubles(parts, (PartType){name, .kind = kind}, count);
}

double *parts_add_fields(StateParts *parts, PartType type) {
  const StateLayout layout = parts->layout;
  double *whole = pool_doubles(parts->pool, problem_components(layout.problem) * layout.nodes);
  size_t start = 0;
  for (int i = 0; whole && i < problem_field_count(layout.problem); i++) {
    const FieldProblem *field = problem_field(layout.problem, i);
    const size_t size = field->components * layout.nodes;
    StatePart part = {type, i, whole + start, .bytes = size * sizeof *whole};
    if (!type.name)
      part.type.name = field->name;
    else if (i != FIELD_VELOCITY)
      part.type.name = pool_format(parts->pool, "%s_%s", field->name, type.name);
    append(parts, part);
    start += size;
  }
  return whole;
}

void parts_include(StateParts *parts, const StateParts *other) {
  for (const StatePart *part = other->first; part; part = part->next) append(parts, *part);
}

static bool has_roles(const StatePart *part, unsigned roles) {
  return (part->type.roles & roles) == roles;
}

void parts_add_twins(StateParts *twins, const StateParts *other, unsigned roles) {
  for (const StatePart *part = other->first; part; part = part->next)
    if (has_roles(part, roles))
      append(twins, (StatePart){part->type, part->field, pool_take(twins->pool, part->bytes, 1),
                                part->bytes, .slices = part->slices});
}

void parts_copy_to_twins(const StateParts *parts, unsigned roles, const StateParts *twins) {
  const StatePart *twin = twins->first;
  for (const StatePart *part = parts->first; part; part = part->next) {
    if (!has_roles(part, roles)) continue;
    memcpy(twin->data, part->data, part->bytes);
    twin = twin->next;
  }
}

double *parts_velocity(const StateParts *parts) {
  for (const StatePart *part = parts->first; part; part = part->next)
    if (has_roles(part, PART_SOLUTION) && part->type.kind == PART_FIELD &&
        part->field == FIELD_VELOCITY)
      return part->data;
  return NULL;
}

size_t parts_bytes(const StateParts *parts, unsigned roles) {
  size_t bytes = 0;
  for (const StatePart *part = parts->first; part; part = part->next)
    if (has_roles(part, roles)) bytes += part->bytes;
  return bytes;
}

void parts_zero(const StateParts *parts, unsigned roles) {
  for (const StatePart *part = parts->first; part; part = part->next)
    if (has_roles(part, roles)) memset(part->data, 0, part->bytes);
}
