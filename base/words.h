// Sizes and durations as people say them.
#ifndef NEKADJ_BASE_WORDS_H
#define NEKADJ_BASE_WORDS_H

typedef struct {
  char text[32];
} Words;

// Such as "39.1 TB", or "900 MiB": limits on memory are set in the second kind.
typedef enum { UNITS_DECIMAL, UNITS_BINARY } ByteUnits;

Words words_of_bytes(double bytes, ByteUnits units);

// Such as "3 min 20 s".
Words words_of_seconds(double seconds);

#endif
