// An open file that is written or read in order, under a running checksum and a cap on its speed.
#ifndef CKPT_STREAM_H
#define CKPT_STREAM_H

#include <xxhash.h>

#include "disk.h"

typedef struct {
  const char *path;
  Pacer pacer;
  double bytes_per_second; // 0: no cap
  Failure *failure;        // where every function here reports
  // Set by ckpt_stream_open:
  int descriptor;
  XXH3_state_t *checksum;
  double due; // when the cap allows more
} Stream;

// `flags` are open's. A stream that opened must be closed.
bool ckpt_stream_open(Stream *stream, int flags);
void ckpt_stream_close(Stream *stream);

bool ckpt_stream_write(Stream *stream, const void *data, size_t bytes);
bool ckpt_stream_read(Stream *stream, void *data, size_t bytes);

// Appends the checksum and syncs; or checks it, and that the file ends there. Both return when
// the cap has been served.
bool ckpt_stream_seal(Stream *stream);
bool ckpt_stream_verify(Stream *stream);

// Reports the file as damaged, and returns false.
bool ckpt_stream_reject(Stream *stream, const char *reason);

#endif
