// The velocity of a Nek5000 field file, in either precision and either byte order.
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/bytes.h"
#include "io/field_source.h"
#include "io/nek_file.h"
#include "sem/polynomial.h"

typedef struct {
  FieldSource base;
  FILE *stream;
  int width;
  bool swapped;
  int64_t element_bytes; // of a vector field
  int64_t *places;       // [element]: its place in the file, from 1
  char *buffer;
} Source;

static bool read_at(Source *source, int64_t offset, char *buffer, size_t size, Error *error) {
  if (fseeko(source->stream, offset, SEEK_SET) == 0 &&
      fread(buffer, 1, size, source->stream) == size)
    return true;
  return error_set(error, ERROR_INPUT, "byte %" PRId64 ": %s", offset,
                   ferror(source->stream) ? strerror(errno) : "the file is truncated");
}

static int64_t fields_start(const Source *source) {
  return NEK_NUMBERS_START + 4 * source->base.elements;
}

static int64_t read_count(Bytes *text, int64_t least, int64_t most, const char *what) {
  return bytes_within(text, (double)bytes_text_integer(text), least, most, what);
}

static bool read_sizes(Source *source, Bytes *text) {
  FieldSource *base = &source->base;
  source->width = (int)read_count(text, 4, 8, "the word size");
  if (source->width % 4) return bytes_refuse(text, "the word size must be 4 or 8");
  const int64_t line = read_count(text, 2, MAX_RULE_POINTS, "the number of points along x");
  read_count(text, line, line, "the number of points along y");
  const int64_t depth = read_count(text, 1, line, "the number of points along z");
  if (depth != 1 && depth != line)
    return bytes_refuse(text, "the number of points along z must be 1 or %" PRId64, line);
  base->order = (int)line - 1;
  base->dimension = depth > 1 ? 3 : 2;
  base->precision = source->width == 4 ? FLT_EPSILON : DBL_EPSILON;
  source->element_bytes = line * line * depth * base->dimension * source->width;
  const int64_t held = read_count(text, 0, INT32_MAX, "the number of elements");
  base->elements = read_count(text, 1, INT32_MAX, "the number of elements");
  return held == base->elements ||
         bytes_refuse(text,
                      "it holds %" PRId64 " of %" PRId64 " elements; a field that is split over "
                      "several files is not supported, so write it with writeNFiles = 1",
                      held, base->elements);
}

// The fields after the velocity are not read, and their layout varies; but a file that ends inside
// a pressure on the velocity's nodes has been cut.
static bool check_length(Source *source, Bytes *text, const char *after_velocity) {
  const FieldSource *base = &source->base;
  bool coarse_pressure = false;
  for (size_t i = text->next; i < text->size; i++) coarse_pressure |= text->data[i] == 'T';
  const bool pressure = after_velocity[0] == 'P' && !coarse_pressure;
  const int64_t each = source->element_bytes * (1 + base->has_positions) +
                       (pressure ? source->element_bytes / base->dimension : 0);
  const int64_t needed = fields_start(source) + base->elements * each;
  const int64_t size = fseeko(source->stream, 0, SEEK_END) == 0 ? ftello(source->stream) : 0;
  return size >= needed || error_set(text->error, ERROR_INPUT,
                                     "byte %" PRId64 ": the file is truncated: its header promises "
                                     "%" PRId64 " bytes",
                                     size, needed);
}

static bool read_header(Source *source, Error *error) {
  char header[NEK_NUMBERS_START], letters[16];
  if (!read_at(source, 0, header, sizeof header, error)) return false;
  Bytes text = {.data = header, .size = NEK_HEADER_BYTES, .error = error, .next = strlen("#std")};
  if (!read_sizes(source, &text)) return false;
  source->base.time = bytes_text_real(&text);
  if (!isfinite(source->base.time)) return bytes_refuse(&text, "the time is not finite");
  // The step and the file's index and count, which are stars where they overflow; then the letters.
  for (int i = 0; i < 4; i++) bytes_word(&text, letters, sizeof letters);
  source->base.has_positions = letters[0] == 'X';
  if (text.failed || letters[source->base.has_positions] != 'U')
    return bytes_refuse(&text, "it has no velocity: its fields are '%s'", letters);
  Bytes order = {.data = header, .size = sizeof header, .error = error, .next = NEK_HEADER_BYTES};
  if (!bytes_read_order(&order)) return false;
  source->swapped = order.swapped;
  return check_length(source, &text, letters + source->base.has_positions + 1);
}

static int by_number(const void *first, const void *second) {
  const GlobalIndex a = *(const GlobalIndex *)first, b = *(const GlobalIndex *)second;
  return (a > b) - (a < b);
}

static bool note_place(Source *source, const Mesh *mesh, int64_t place, int64_t number,
                       Error *error) {
  const GlobalIndex *own = bsearch(&(GlobalIndex){number - 1}, mesh->element_ids,
                                   (size_t)mesh->element_count, sizeof(GlobalIndex), by_number);
  if (number < 1 || number > mesh->total_elements ||
      (own && source->places[own - mesh->element_ids]))
    return error_set(error, ERROR_INPUT,
                     "byte %" PRId64 ": the element number %" PRId64 " is out of range or repeated",
                     NEK_NUMBERS_START + 4 * place, number);
  if (own) source->places[own - mesh->element_ids] = place + 1;
  return true;
}

static bool attach(FieldSource *base, const Mesh *mesh, Error *error) {
  enum { BATCH = 1024 };
  Source *source = (Source *)base;
  source->places = pool_take(&base->pool, (size_t)mesh->element_count, sizeof *source->places);
  source->buffer = pool_take(&base->pool, (size_t)source->element_bytes, 1);
  if (!pool_check(&base->pool, error)) return false;
  for (int64_t first = 0; first < base->elements; first += BATCH) {
    char batch[4 * BATCH];
    const int64_t count = base->elements - first < BATCH ? base->elements - first : BATCH;
    Bytes numbers = {batch, sizeof batch, error, .swapped = source->swapped};
    if (!read_at(source, NEK_NUMBERS_START + 4 * first, batch, 4 * (size_t)count, error))
      return false;
    for (int64_t place = first; place < first + count; place++)
      if (!note_place(source, mesh, place, bytes_integer(&numbers, 4), error)) return false;
  }
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    if (!source->places[element])
      return error_set(error, ERROR_INPUT, "it lacks element %" PRId64,
                       mesh->element_ids[element] + 1);
  return true;
}

static bool read_element(FieldSource *base, LocalIndex element, bool positions, double *values,
                         Error *error) {
  Source *source = (Source *)base;
  const int64_t before = base->has_positions && !positions ? base->elements : 0;
  const int64_t offset =
      fields_start(source) + (before + source->places[element] - 1) * source->element_bytes;
  Bytes numbers = {source->buffer, (size_t)source->element_bytes, error,
                   .swapped = source->swapped};
  if (!read_at(source, offset, source->buffer, numbers.size, error)) return false;
  while (numbers.next < numbers.size) *values++ = bytes_real(&numbers, source->width);
  return true;
}

bool field_source_open_nek(FILE *stream, FieldSource **opened, Error *error) {
  Pool pool = {0};
  Source *source = pool_take(&pool, 1, sizeof *source);
  *opened = (FieldSource *)source;
  if (!source) return pool_check(&pool, error);
  source->base = (FieldSource){.pool = pool, .attach = attach, .read = read_element};
  source->stream = stream;
  return read_header(source, error);
}
