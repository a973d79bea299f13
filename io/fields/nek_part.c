#include "io/fields/nek_part.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/fields/nek_file.h"
#include "io/text/bytes.h"
#include "sem/element/lattice.h"
#include "sem/element/polynomial.h"

enum { MOST_PARTS = 999999 }; // which the header has room for

bool nek_part_read(const NekPart *part, int64_t offset, char *buffer, size_t size, Error *error) {
  if (fseeko(part->stream, offset, SEEK_SET) == 0 && fread(buffer, 1, size, part->stream) == size)
    return true;
  return error_set(error, ERROR_INPUT, "byte %" PRId64 ": %s", offset,
                   ferror(part->stream) ? strerror(errno) : "the file is truncated");
}

int64_t nek_field_component_bytes(const NekField *field) {
  return (int64_t)lattice_stride(field->order + 1, field->dimension) * field->width;
}

int64_t nek_part_offset(const NekPart *part, int64_t place, bool positions) {
  const NekField *field = &part->field;
  const int64_t before = positions ? place * field->dimension
                                   : field->preceding * part->elements + place * field->components;
  return NEK_NUMBERS_START + 4 * part->elements + before * nek_field_component_bytes(field);
}

static int read_count(Bytes *text, int least, int most, const char *what) {
  return (int)bytes_within(text, (double)bytes_text_integer(text), least, most, what);
}

static bool read_sizes(NekPart *part, Bytes *text) {
  NekField *field = &part->field;
  field->width = read_count(text, 4, 8, "the word size");
  if (field->width % 4) return bytes_refuse(text, "the word size must be 4 or 8");
  const int line = read_count(text, 2, MAX_RULE_POINTS, "the number of points along x");
  read_count(text, line, line, "the number of points along y");
  const int depth = read_count(text, 1, line, "the number of points along z");
  if (depth != 1 && depth != line)
    return bytes_refuse(text, "the number of points along z must be 1 or %d", line);
  field->order = line - 1;
  field->dimension = depth > 1 ? 3 : 2;
  const int held = read_count(text, 0, INT32_MAX, "the number of elements");
  part->elements = held;
  field->elements = read_count(text, held > 0 ? held : 1, INT32_MAX, "the number of elements");
  return !text->failed;
}

// What overflows its width is written as stars, so only what is needed is taken for a number.
static void read_indices(NekPart *part, Bytes *text) {
  const bool whole = part->elements == part->field.elements;
  char word[16];
  for (int i = 0; i < (whole ? 3 : 1); i++) bytes_word(text, word, sizeof word); // the step first
  part->index = whole ? 0 : read_count(text, 0, MOST_PARTS, "the file's index");
  part->count = whole ? 1 : read_count(text, 1, MOST_PARTS, "the number of files");
  if (!whole && part->count == 1)
    bytes_refuse(text, "it holds %" PRId64 " of %" PRId64 " elements, and is the only file",
                 part->elements, part->field.elements);
}

// The letters come in the order XUPT, and then S with the count of scalars. A pressure on its own
// points is padded to the velocity's.
static void find_quantity(NekField *field, const char *letters, int quantity) {
  field->has_positions = letters[0] == 'X';
  field->components = quantity == NEK_VELOCITY ? field->dimension : 1;
  const char *own = strchr(letters, quantity == NEK_VELOCITY      ? 'U'
                                    : quantity == NEK_TEMPERATURE ? 'T'
                                                                  : 'S');
  field->preceding = -1;
  if (!own || (quantity > 0 && strtol(own + 1, NULL, 10) < quantity)) return;
  field->preceding = quantity > 0 ? quantity - 1 : 0;
  for (; letters < own; letters++)
    field->preceding += *letters == 'X' || *letters == 'U' ? field->dimension : 1;
}

// What follows the quantity is not read, and need not be whole; but a file that ends inside a
// pressure on the velocity's nodes has been cut.
static bool check_length(const NekPart *part, Bytes *text, bool pressure_follows) {
  bool coarse_pressure = false;
  for (size_t i = text->next; i < text->size; i++) coarse_pressure |= text->data[i] == 'T';
  int64_t needed = nek_part_offset(part, part->elements, false);
  if (pressure_follows && !coarse_pressure)
    needed += part->elements * nek_field_component_bytes(&part->field);
  const int64_t size = fseeko(part->stream, 0, SEEK_END) == 0 ? ftello(part->stream) : 0;
  return size >= needed || error_set(text->error, ERROR_INPUT,
                                     "byte %" PRId64 ": the file is truncated: its header promises "
                                     "%" PRId64 " bytes",
                                     size, needed);
}

static bool refuse_quantity(Bytes *text, int quantity, const char *letters) {
  if (quantity > 0)
    return bytes_refuse(text, "it has no scalar %d: its fields are '%s'", quantity, letters);
  return bytes_refuse(text, "it has no %s: its fields are '%s'",
                      quantity == NEK_VELOCITY ? "velocity" : "temperature", letters);
}

static bool read_header(NekPart *part, int quantity, Error *error) {
  NekField *field = &part->field;
  char header[NEK_NUMBERS_START], letters[16] = "";
  if (!nek_part_read(part, 0, header, sizeof header, error)) return false;
  Bytes text = {.data = header, .size = NEK_HEADER_BYTES, .error = error, .next = strlen("#std")};
  if (memcmp(header, "#std", text.next) != 0)
    return bytes_refuse(&text, "this is no Nek5000 field file");
  if (!read_sizes(part, &text)) return false;
  field->time = bytes_text_real(&text);
  if (!isfinite(field->time)) return bytes_refuse(&text, "the time is not finite");
  read_indices(part, &text);
  bytes_word(&text, letters, sizeof letters);
  if (text.failed) return false;
  find_quantity(field, letters, quantity);
  if (field->preceding < 0) return refuse_quantity(&text, quantity, letters);
  Bytes order = {.data = header, .size = sizeof header, .error = error, .next = NEK_HEADER_BYTES};
  if (!bytes_read_order(&order)) return false;
  part->swapped = order.swapped;
  return check_length(part, &text, quantity == NEK_VELOCITY && strstr(letters, "UP"));
}

bool nek_part_open(NekPart *part, const char *path, int quantity, Error *error) {
  nek_part_close(part);
  part->stream = fopen(path, "rb");
  return part->stream ? read_header(part, quantity, error)
                      : error_set(error, ERROR_INPUT, "%s", strerror(errno));
}

void nek_part_close(NekPart *part) {
  if (part->stream) fclose(part->stream);
  part->stream = NULL;
}

// An index has as many digits as the count, and the case's name may end in more.
bool nek_part_sibling(const NekPart *part, const char *path, int index, Path *sibling,
                      Error *error) {
  const int digits = snprintf(NULL, 0, "%d", part->count);
  const Path own = path_format("%0*d.f", digits, part->index);
  const char *name = path_name(path), *dot = strrchr(name, '.');
  if (!dot || dot - name < digits || strncmp(dot - digits, own.text, strlen(own.text)) != 0)
    return error_set(error, ERROR_INPUT,
                     "it is one of a field's %d files, and the others cannot be found unless its "
                     "name ends as Nek5000 made it, in %sNNNNN",
                     part->count, own.text);
  *sibling = path_format("%.*s%0*d%s", (int)(dot - digits - path), path, digits, index, dot);
  return true;
}
