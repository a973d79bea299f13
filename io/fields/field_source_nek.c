// The velocity of a Nek5000 field, in either precision and either byte order, and in one file or
// several. There may be thousands, so at most two are open.
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#include "io/fields/field_source.h"
#include "io/fields/nek_file.h"
#include "io/fields/nek_part.h"
#include "io/text/bytes.h"

typedef struct {
  bool found;
  int part;
  int64_t place; // among the part's elements
} Address;

typedef struct {
  FieldSource base;
  const char *path;
  NekPart named; // the one at the path, which stays open
  NekPart other;
  Path other_path;
  Address *addresses; // [element]
  char *buffer;
} Source;

static bool are_same(const NekField *a, const NekField *b) {
  return a->width == b->width && a->order == b->order && a->dimension == b->dimension &&
         a->elements == b->elements && a->has_positions == b->has_positions;
}

static bool check_other(const Source *source, int index, Error *error) {
  const NekPart *named = &source->named, *other = &source->other;
  if (other->field.time != named->field.time)
    return error_set(error, ERROR_INPUT, "it is of another field: its time is %.14g, not %.14g",
                     other->field.time, named->field.time);
  return (are_same(&other->field, &named->field) && other->count == named->count &&
          other->index == index) ||
         error_set(error, ERROR_INPUT, "its header is not that of this field's file %d", index);
}

// Passes on whether all went well. The caller names only the file that it knows.
static bool blame(const Source *source, const NekPart *part, bool succeeded, Error *error) {
  return succeeded ||
         (part == &source->other && error_prefix(error, "its part %s: ", source->other_path.text));
}

// NULL after a failure.
static const NekPart *reach_part(Source *source, int index, Error *error) {
  NekPart *other = &source->other;
  if (index == source->named.index) return &source->named;
  if (other->stream && index == other->index) return other;
  if (!nek_part_sibling(&source->named, source->path, index, &source->other_path, error))
    return NULL;
  const bool opened =
      nek_part_open(other, source->other_path.text, error) && check_other(source, index, error);
  return blame(source, other, opened, error) ? other : NULL;
}

static int by_number(const void *first, const void *second) {
  const GlobalIndex a = *(const GlobalIndex *)first, b = *(const GlobalIndex *)second;
  return (a > b) - (a < b);
}

static bool note_address(Source *source, const Mesh *mesh, Address address, int64_t number,
                         Error *error) {
  const GlobalIndex *own = bsearch(&(GlobalIndex){number - 1}, mesh->element_ids,
                                   (size_t)mesh->element_count, sizeof(GlobalIndex), by_number);
  if (number < 1 || number > mesh->total_elements ||
      (own && source->addresses[own - mesh->element_ids].found))
    return error_set(error, ERROR_INPUT,
                     "byte %" PRId64 ": the element number %" PRId64 " is out of range or repeated",
                     NEK_NUMBERS_START + 4 * address.place, number);
  if (own) source->addresses[own - mesh->element_ids] = address;
  return true;
}

static bool note_addresses(Source *source, const NekPart *part, const Mesh *mesh, Error *error) {
  enum { BATCH = 1024 };
  for (int64_t first = 0; first < part->elements; first += BATCH) {
    char batch[4 * BATCH];
    const int64_t count = part->elements - first < BATCH ? part->elements - first : BATCH;
    Bytes numbers = {batch, sizeof batch, error, .swapped = part->swapped};
    if (!nek_part_read(part, NEK_NUMBERS_START + 4 * first, batch, 4 * (size_t)count, error))
      return false;
    for (int64_t place = first; place < first + count; place++)
      if (!note_address(source, mesh, (Address){true, part->index, place},
                        bytes_integer(&numbers, 4), error))
        return false;
  }
  return true;
}

static bool attach(FieldSource *base, const Mesh *mesh, Error *error) {
  Source *source = (Source *)base;
  source->addresses = pool_take(&base->pool, (size_t)mesh->element_count, sizeof(Address));
  source->buffer = pool_take(&base->pool, (size_t)nek_field_element_bytes(&source->named.field), 1);
  if (!pool_check(&base->pool, error)) return false;
  // Nek5000 writes more files than it counts, unless their count divides that of its ranks.
  for (int64_t index = 0, listed = 0; listed < base->elements; index++) {
    const NekPart *part = reach_part(source, (int)index, error);
    if (!part || !blame(source, part, note_addresses(source, part, mesh, error), error))
      return false;
    listed += part->elements;
  }
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    if (!source->addresses[element].found)
      return error_set(error, ERROR_INPUT, "it lacks element %" PRId64,
                       mesh->element_ids[element] + 1);
  return true;
}

static bool read_element(FieldSource *base, LocalIndex element, bool positions, double *values,
                         Error *error) {
  Source *source = (Source *)base;
  const Address address = source->addresses[element];
  const NekPart *part = reach_part(source, address.part, error);
  if (!part) return false;
  Bytes numbers = {source->buffer, (size_t)nek_field_element_bytes(&part->field), error,
                   .swapped = part->swapped};
  const int64_t offset = nek_part_offset(part, address.place, positions);
  if (!blame(source, part, nek_part_read(part, offset, source->buffer, numbers.size, error), error))
    return false;
  while (numbers.next < numbers.size) *values++ = bytes_real(&numbers, part->field.width);
  return true;
}

static void close_source(FieldSource *base) {
  Source *source = (Source *)base;
  nek_part_close(&source->named);
  nek_part_close(&source->other);
}

bool field_source_open_nek(const char *path, FieldSource **opened, Error *error) {
  Pool pool = {0};
  Source *source = pool_take(&pool, 1, sizeof *source);
  *opened = (FieldSource *)source;
  if (!source) return pool_check(&pool, error);
  source->path = path;
  const bool read = nek_part_open(&source->named, path, error);
  const NekField *field = &source->named.field;
  source->base = (FieldSource){.pool = pool,
                               .time = field->time,
                               .dimension = field->dimension,
                               .order = field->order,
                               .elements = field->elements,
                               .has_positions = field->has_positions,
                               .precision = field->width == 4 ? FLT_EPSILON : DBL_EPSILON,
                               .attach = attach,
                               .read = read_element,
                               .close = close_source};
  return read;
}
