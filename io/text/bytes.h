// A cursor over a file's bytes in memory, from which the readers of meshes and of Nek5000's fields
// take binary and text numbers. The first failure sticks and later reads give zeros, so a parser
// may check once for each record. Nothing here is collective.
#ifndef NEKADJ_IO_TEXT_BYTES_H
#define NEKADJ_IO_TEXT_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
  const char *data;
  size_t size;
  Error *error;
  size_t next;  // the byte to read
  size_t mark;  // where the latest item started
  bool swapped; // numbers are in the other byte order
  bool failed;
} Bytes;

// Fails the cursor with an ERROR_INPUT, "byte MARK: cause", unless it has failed already. Returns
// false.
bool bytes_refuse(Bytes *bytes, const char *format, ...) PRINTF_LIKE(2);

// Fails, calling the file truncated, unless what is left could hold `count` items of `size` bytes.
bool bytes_expect(Bytes *bytes, int64_t count, size_t size);

// Moves past the next `size` bytes and returns them, or NULL if they are not there.
const char *bytes_take(Bytes *bytes, size_t size);

// These two read a binary number of 4 or 8 bytes.
double bytes_real(Bytes *bytes, int width);
int64_t bytes_integer(Bytes *bytes, int width);

// Reads Nek5000's float 6.54321, which tells the byte order.
bool bytes_read_order(Bytes *bytes);

// Skips white space, and copies the word after it, cut to fit `size` bytes.
bool bytes_word(Bytes *bytes, char *word, size_t size);

// These two read a number that is written as a word.
double bytes_text_real(Bytes *bytes);
int64_t bytes_text_integer(Bytes *bytes);

// Passes on a number from `least` to `most`. Otherwise fails, and returns `least`.
int64_t bytes_within(Bytes *bytes, double number, int64_t least, int64_t most, const char *what);

// Passes on a coordinate. One that is not finite, or absurd, fails and gives zero.
double bytes_coordinate(Bytes *bytes, double number);

#endif
