// An open file that disk.c and the codec write or read in order, under a running checksum and a cap
// on its speed.
#ifndef CKPT_STREAM_H
#define CKPT_STREAM_H

#include <xxhash.h>

#include "failure.h"

// Small enough to be hashed while it is in cache, and for a cancellation to be seen soon.
enum { CHUNK_BYTES = 1 << 19 };

// Returns how many of the bytes that are left make the next chunk.
static inline size_t ckpt_stream_chunk(size_t bytes_left) {
  return bytes_left < CHUNK_BYTES ? bytes_left : CHUNK_BYTES;
}

// How a transfer keeps to the cap, and learns that it is no longer wanted. A zeroed one lets it
// run.
typedef struct {
  void *context;
  // Sleeps until ckpt_seconds() reaches `time`, or the cap is lifted. Returns false, at once, if
  // the transfer is cancelled.
  bool (*sleep_until)(void *context, double time);
} Pacer;

typedef struct {
  const char *path;
  Pacer pacer;
  double bytes_per_second; // 0: no cap
  Failure *failure;        // where every function here reports
  // Set by ckpt_stream_open:
  int descriptor;
  XXH3_state_t *checksum;
  double due;    // when the cap allows more
  int64_t bytes; // moved so far
} Stream;

// Opens the stream's path with the flags of open(2). A stream that opened must be closed.
bool ckpt_stream_open(Stream *stream, int flags);

// Closes the file, and frees the checksum's state.
void ckpt_stream_close(Stream *stream);

// These two move exactly `bytes`, add them to the checksum, and keep to the cap.
bool ckpt_stream_write(Stream *stream, const void *data, size_t bytes);
bool ckpt_stream_read(Stream *stream, void *data, size_t bytes);

// Goes to where a record starts, before any of it is moved.
bool ckpt_stream_seek(Stream *stream, int64_t offset);

// Makes what has been written durable.
bool ckpt_stream_sync(Stream *stream);

// Ends a write: appends the checksum, syncs if asked, and waits as long as the cap demands.
bool ckpt_stream_seal(Stream *stream, bool syncs);

// Ends a read: checks the checksum, and if asked that the file ends there, and waits likewise.
bool ckpt_stream_verify(Stream *stream, bool ends_file);

// Reports the file as damaged, and returns false.
bool ckpt_stream_reject(Stream *stream, const char *reason);

#endif
