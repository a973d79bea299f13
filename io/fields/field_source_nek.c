// The velocity or a scalar of a Nek5000 field, in either precision and either byte order, and in
// one file or several. A field may have thousands of files, so at most two are open at a time.
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/fields/field_name.h"
#include "io/fields/field_source.h"
#include "io/fields/nek_file.h"
#include "io/fields/nek_part.h"
#include "io/text/bytes.h"
#include "io/text/text.h"

typedef struct {
  FieldSource base;
  const char *path;
  int quantity;
  NekPart named; // the one at the path, which stays open
  NekPart other;
  Path other_path;
  int part_count;
  int64_t *starts; // [part]: the place of its first element
  char *buffer;
} Source;

static bool are_same(const NekField *a, const NekField *b) {
  return a->width == b->width && a->order == b->order && a->dimension == b->dimension &&
         a->elements == b->elements && a->has_positions == b->has_positions &&
         a->preceding == b->preceding;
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
  const bool opened = nek_part_open(other, source->other_path.text, source->quantity, error) &&
                      check_other(source, index, error);
  return blame(source, other, opened, error) ? other : NULL;
}

static int by_number(const void *first, const void *second) {
  const GlobalIndex a = *(const GlobalIndex *)first, b = *(const GlobalIndex *)second;
  return (a > b) - (a < b);
}

// Nek5000 writes more files than it counts, unless their count divides that of its ranks.
static bool prepare(FieldSource *base, Error *error) {
  Source *source = (Source *)base;
  int64_t capacity = 0;
  for (int64_t listed = 0; listed < base->elements;) {
    if (source->part_count == capacity)
      source->starts = pool_grow(&base->pool, source->starts, sizeof *source->starts, &capacity,
                                 source->part_count);
    if (!source->starts) return pool_check(&base->pool, error);
    source->starts[source->part_count] = listed;
    const NekPart *part = reach_part(source, source->part_count++, error);
    if (!part) return false;
    listed += part->elements;
  }
  source->buffer =
      pool_take(&base->pool, 3, (size_t)nek_field_component_bytes(&source->named.field));
  return pool_check(&base->pool, error);
}

// The part's element at this index has that number.
static bool note_place(const Mesh *mesh, int64_t start, int64_t index, int64_t number,
                       int64_t *places, Error *error) {
  const GlobalIndex *own = bsearch(&(GlobalIndex){number - 1}, mesh->element_ids,
                                   (size_t)mesh->element_count, sizeof(GlobalIndex), by_number);
  if (number < 1 || number > mesh->total_elements || (own && places[own - mesh->element_ids] >= 0))
    return error_set(error, ERROR_INPUT,
                     "byte %" PRId64 ": the element number %" PRId64 " is out of range or repeated",
                     NEK_NUMBERS_START + 4 * index, number);
  if (own) places[own - mesh->element_ids] = start + index;
  return true;
}

static bool note_places(const NekPart *part, int64_t start, const Mesh *mesh, int64_t *places,
                        Error *error) {
  enum { BATCH = 1024 };
  for (int64_t first = 0; first < part->elements; first += BATCH) {
    char batch[4 * BATCH];
    const int64_t count = part->elements - first < BATCH ? part->elements - first : BATCH;
    Bytes numbers = {batch, sizeof batch, error, .swapped = part->swapped};
    if (!nek_part_read(part, NEK_NUMBERS_START + 4 * first, batch, 4 * (size_t)count, error))
      return false;
    for (int64_t index = first; index < first + count; index++)
      if (!note_place(mesh, start, index, bytes_integer(&numbers, 4), places, error)) return false;
  }
  return true;
}

static bool find(FieldSource *base, const Mesh *mesh, int64_t *places, Error *error) {
  Source *source = (Source *)base;
  for (LocalIndex element = 0; element < mesh->element_count; element++) places[element] = -1;
  for (int index = 0; index < source->part_count; index++) {
    const NekPart *part = reach_part(source, index, error);
    if (!part ||
        !blame(source, part, note_places(part, source->starts[index], mesh, places, error), error))
      return false;
  }
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    if (places[element] < 0)
      return error_set(error, ERROR_INPUT, "it lacks element %" PRId64,
                       mesh->element_ids[element] + 1);
  return true;
}

// The last part that starts no later; those before it may be empty.
static int part_at(const Source *source, int64_t place) {
  int first = 0;
  for (int end = source->part_count; end - first > 1;) {
    const int middle = (first + end) / 2;
    *(source->starts[middle] <= place ? &first : &end) = middle;
  }
  return first;
}

static bool read_element(FieldSource *base, int64_t place, bool positions, int count,
                         double *values, Error *error) {
  Source *source = (Source *)base;
  const int index = part_at(source, place);
  const NekPart *part = reach_part(source, index, error);
  if (!part) return false;
  Bytes numbers = {source->buffer, (size_t)(count * nek_field_component_bytes(&part->field)), error,
                   .swapped = part->swapped};
  const int64_t offset = nek_part_offset(part, place - source->starts[index], positions);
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

static bool name_quantity(const char *dataset, int *quantity, Error *error) {
  const size_t length = strlen(FIELD_FINAL_SCALAR);
  const char *digits = strncmp(dataset, FIELD_FINAL_SCALAR, length) == 0 ? dataset + length : "";
  if (strcmp(dataset, FIELD_FINAL_VELOCITY) == 0)
    *quantity = NEK_VELOCITY;
  else if (strcmp(dataset, FIELD_FINAL_TEMPERATURE) == 0)
    *quantity = NEK_TEMPERATURE;
  else if (text_is_digit(digits[0]) && text_is_digit(digits[1]) && !digits[2] &&
           strcmp(digits, "00") != 0)
    *quantity = (int)strtol(digits, NULL, 10);
  else
    return error_set(
        error, ERROR_INPUT,
        "a Nek5000 field file has no dataset %s; its fields go by " FIELD_FINAL_VELOCITY
        ", " FIELD_FINAL_TEMPERATURE " and " FIELD_FINAL_SCALAR "01 on",
        dataset);
  return true;
}

bool field_source_open_nek(const char *path, const char *dataset, FieldSource **opened,
                           Error *error) {
  Pool pool = {0};
  Source *source = pool_take(&pool, 1, sizeof *source);
  *opened = (FieldSource *)source;
  if (!source) return pool_check(&pool, error);
  source->path = path;
  const bool named = name_quantity(dataset, &source->quantity, error);
  const bool read = named && nek_part_open(&source->named, path, source->quantity, error);
  const NekField *field = &source->named.field;
  source->base = (FieldSource){.pool = pool,
                               .dataset = dataset,
                               .lacks_dataset = !named || field->preceding < 0,
                               .components = field->components,
                               .time = field->time,
                               .dimension = field->dimension,
                               .order = field->order,
                               .elements = field->elements,
                               .has_positions = field->has_positions,
                               .precision = field->width == 4 ? FLT_EPSILON : DBL_EPSILON,
                               .prepare = prepare,
                               .find = find,
                               .read = read_element,
                               .close = close_source};
  return read;
}
