#include "storage/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "clock.h"
#include "storage/record.h"

bool ckpt_stream_open(Stream *stream, int flags) {
  stream->checksum = XXH3_createState();
  if (!stream->checksum)
    return ckpt_fail(stream->failure, CKPT_ERROR_MEMORY, "out of memory for a checksum");
  XXH3_64bits_reset(stream->checksum);
  stream->due = ckpt_seconds();
  stream->bytes = 0;
  // O_NONBLOCK means nothing to a file, but keeps a pipe of the same name from stopping us.
  stream->descriptor = open(stream->path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
  if (stream->descriptor >= 0) return true;
  const bool is_missing = errno == ENOENT || errno == ENOTDIR;
  ckpt_fail_system(stream->failure, flags & O_CREAT ? "create" : "open", stream->path);
  stream->failure->transient = !is_missing;
  XXH3_freeState(stream->checksum);
  return false;
}

// Errors of a write have shown by now, in fsync. Those of a tape entry show when it is read.
void ckpt_stream_close(Stream *stream) {
  close(stream->descriptor);
  XXH3_freeState(stream->checksum);
}

bool ckpt_stream_reject(Stream *stream, const char *reason) {
  return ckpt_fail(stream->failure, CKPT_ERROR_IO, "checkpoint '%.800s' is damaged: %s",
                   stream->path, reason);
}

static bool sleep_until(Stream *stream, double time) {
  const Pacer pacer = stream->pacer;
  if (!pacer.sleep_until || pacer.sleep_until(pacer.context, time)) return true;
  return ckpt_fail(stream->failure, CKPT_ERROR_IO, "the transfer was cancelled");
}

// Accounts for bytes that have moved. The stream may run one chunk ahead of the cap, so that the
// real work, the sync above all, overlaps the wait instead of adding to it.
static bool account(Stream *stream, const void *data, size_t bytes) {
  XXH3_64bits_update(stream->checksum, data, bytes);
  stream->bytes += (int64_t)bytes;
  if (stream->bytes_per_second == 0) return sleep_until(stream, 0);
  stream->due += (double)bytes / stream->bytes_per_second;
  return sleep_until(stream, stream->due - CHUNK_BYTES / stream->bytes_per_second);
}

bool ckpt_stream_write(Stream *stream, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const char *next = (const char *)data + done;
    const ssize_t moved = write(stream->descriptor, next, ckpt_stream_chunk(bytes - done));
    if (moved < 0 && errno == EINTR) continue;
    if (moved < 0) return ckpt_fail_system(stream->failure, "write", stream->path);
    if (!account(stream, next, (size_t)moved)) return false;
    done += (size_t)moved;
  }
  return true;
}

bool ckpt_stream_read(Stream *stream, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    char *next = (char *)data + done;
    const ssize_t moved = read(stream->descriptor, next, ckpt_stream_chunk(bytes - done));
    if (moved < 0 && errno == EINTR) continue;
    if (moved < 0) return ckpt_fail_system(stream->failure, "read", stream->path);
    if (moved == 0) return ckpt_stream_reject(stream, "it is cut short");
    if (!account(stream, next, (size_t)moved)) return false;
    done += (size_t)moved;
  }
  return true;
}

bool ckpt_stream_seek(Stream *stream, int64_t offset) {
  return lseek(stream->descriptor, offset, SEEK_SET) == offset ||
         ckpt_fail_system(stream->failure, "seek in", stream->path);
}

bool ckpt_stream_sync(Stream *stream) {
  return fsync(stream->descriptor) == 0 || ckpt_fail_system(stream->failure, "sync", stream->path);
}

bool ckpt_stream_seal(Stream *stream, bool syncs) {
  unsigned char word[RECORD_WORD_BYTES];
  ckpt_record_put_word(word, XXH3_64bits_digest(stream->checksum));
  return ckpt_stream_write(stream, word, sizeof word) && (!syncs || ckpt_stream_sync(stream)) &&
         sleep_until(stream, stream->due);
}

bool ckpt_stream_verify(Stream *stream, bool ends_file) {
  const uint64_t checksum = XXH3_64bits_digest(stream->checksum);
  unsigned char word[RECORD_WORD_BYTES];
  if (!ckpt_stream_read(stream, word, sizeof word)) return false;
  if (ckpt_record_get_word(word) != checksum)
    return ckpt_stream_reject(stream, "its checksum does not match");
  if (ends_file && read(stream->descriptor, word, 1) > 0)
    return ckpt_stream_reject(stream, "it is too long");
  return sleep_until(stream, stream->due);
}
