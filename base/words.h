// Sizes and durations as people say them, for the program's messages and tables.
#ifndef NEKADJ_BASE_WORDS_H
#define NEKADJ_BASE_WORDS_H

typedef struct {
  char text[32];
} Words;

// Such as "39.1 TB", or "900 MiB": limits on memory are set in the second kind.
typedef enum { UNITS_DECIMAL, UNITS_BINARY } ByteUnits;

// Formats a size to three digits, in the largest unit that suits it.
Words words_of_bytes(double bytes, ByteUnits units);

// Formats a duration, such as "3 min 20 s".
Words words_of_seconds(double seconds);

#endif
