#include "io/text/bytes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"

enum { LONGEST_NUMBER = 127 };

// Products of a few coordinates must stay finite.
static const double LARGEST_COORDINATE = 1e30;

bool bytes_refuse(Bytes *bytes, const char *format, ...) {
  if (bytes->failed) return false;
  bytes->failed = true;
  char cause[sizeof bytes->error->message / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  // A damaged file's own bytes must not reach the terminal.
  for (char *c = cause; *c; c++)
    if ((unsigned char)*c < ' ') *c = '?';
  return error_set(bytes->error, ERROR_INPUT, "byte %zu: %s", bytes->mark, cause);
}

bool bytes_expect(Bytes *bytes, int64_t count, size_t size) {
  return !bytes->failed &&
         ((uint64_t)count <= (bytes->size - bytes->next) / size ||
          bytes_refuse(bytes, "the file is truncated: it ends at byte %zu", bytes->size));
}

const char *bytes_take(Bytes *bytes, size_t size) {
  bytes->mark = bytes->next;
  if (!bytes_expect(bytes, (int64_t)size, 1)) return NULL;
  bytes->next += size;
  return bytes->data + bytes->mark;
}

typedef union {
  char bytes[8];
  float single;
  double real;
  int32_t narrow;
  int64_t wide;
} Word;

static Word take_word(Bytes *bytes, int width) {
  Word word = {{0}};
  const char *data = bytes_take(bytes, (size_t)width);
  for (int i = 0; data && i < width; i++) word.bytes[i] = data[bytes->swapped ? width - 1 - i : i];
  return word;
}

double bytes_real(Bytes *bytes, int width) {
  const Word word = take_word(bytes, width);
  return width == 4 ? word.single : word.real;
}

int64_t bytes_integer(Bytes *bytes, int width) {
  const Word word = take_word(bytes, width);
  return width == 4 ? word.narrow : word.wide;
}

bool bytes_read_order(Bytes *bytes) {
  const size_t start = bytes->next;
  for (int swapped = 0; swapped < 2; swapped++) {
    bytes->next = start;
    bytes->swapped = swapped;
    if (fabs(bytes_real(bytes, 4) - 6.54321) < 1e-5) return true;
  }
  return bytes_refuse(bytes, "expected the number 6.54321, which tells the byte order");
}

static bool at_space(const Bytes *bytes) {
  const char c = bytes->data[bytes->next];
  return text_is_blank(c) || c == '\n' || c == '\r';
}

bool bytes_word(Bytes *bytes, char *word, size_t size) {
  word[0] = '\0';
  while (bytes->next < bytes->size && at_space(bytes)) bytes->next++;
  bytes->mark = bytes->next;
  if (!bytes_expect(bytes, 1, 1)) return false;
  while (bytes->next < bytes->size && !at_space(bytes)) bytes->next++;
  const size_t length = bytes->next - bytes->mark, kept = length < size ? length : size - 1;
  memcpy(word, bytes->data + bytes->mark, kept);
  word[kept] = '\0';
  return true;
}

double bytes_text_real(Bytes *bytes) {
  char word[LONGEST_NUMBER + 1], *end = NULL;
  if (!bytes_word(bytes, word, sizeof word)) return 0;
  const double number = strtod(word, &end);
  if ((size_t)(end - word) == bytes->next - bytes->mark) return number;
  bytes_refuse(bytes, "expected a number, not '%.40s'", word);
  return 0;
}

int64_t bytes_text_integer(Bytes *bytes) {
  char word[LONGEST_NUMBER + 1], *end = NULL;
  if (!bytes_word(bytes, word, sizeof word)) return 0;
  errno = 0;
  const int64_t number = strtoll(word, &end, 10);
  if (!errno && (size_t)(end - word) == bytes->next - bytes->mark) return number;
  bytes_refuse(bytes, "expected a whole number, not '%.40s'", word);
  return 0;
}

int64_t bytes_within(Bytes *bytes, double number, int64_t least, int64_t most, const char *what) {
  if (number >= (double)least && number <= (double)most && number == floor(number))
    return (int64_t)number;
  bytes_refuse(bytes, "%s must be from %" PRId64 " to %" PRId64 ", not %.15g", what, least, most,
               number);
  return least;
}

double bytes_coordinate(Bytes *bytes, double number) {
  if (fabs(number) <= LARGEST_COORDINATE) return number;
  bytes_refuse(bytes, "%g cannot be a coordinate", number);
  return 0;
}
