#include "storage/codec.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "clock.h"
#include "storage/record.h"

enum { PLANES = 8, LEVEL = 1, FRAMES_BYTES = CHUNK_BYTES + CHUNK_BYTES / 64 };

typedef struct {
  char planes[CHUNK_BYTES];
  unsigned char frames[RECORD_WORD_BYTES + FRAMES_BYTES]; // after a word with their length
} Scratch;

// Bytes that do not fill a value stay at the end, with the last plane.
static void shuffle(const char *values, size_t bytes, char *planes) {
  const size_t count = bytes / PLANES;
  for (size_t plane = 0; plane < PLANES; plane++)
    for (size_t i = 0; i < count; i++) planes[plane * count + i] = values[i * PLANES + plane];
  memcpy(planes + count * PLANES, values + count * PLANES, bytes % PLANES);
}

static void unshuffle(const char *planes, size_t bytes, char *values) {
  const size_t count = bytes / PLANES;
  for (size_t plane = 0; plane < PLANES; plane++)
    for (size_t i = 0; i < count; i++) values[i * PLANES + plane] = planes[plane * count + i];
  memcpy(values + count * PLANES, planes + count * PLANES, bytes % PLANES);
}

static bool write_chunk(Stream *stream, ZSTD_CCtx *context, Scratch *scratch, const char *values,
                        size_t bytes, double *seconds) {
  const double start = ckpt_seconds();
  const size_t count = bytes / PLANES;
  size_t used = 0;
  shuffle(values, bytes, scratch->planes);
  for (size_t plane = 0; plane < PLANES; plane++) {
    const size_t length = plane + 1 < PLANES ? count : bytes - plane * count;
    const size_t result =
        ZSTD_compressCCtx(context, scratch->frames + RECORD_WORD_BYTES + used, FRAMES_BYTES - used,
                          scratch->planes + plane * count, length, LEVEL);
    if (ZSTD_isError(result))
      return ckpt_fail(stream->failure, CKPT_ERROR_IO, "cannot compress '%.800s': %s", stream->path,
                       ZSTD_getErrorName(result));
    used += result;
  }
  ckpt_record_put_word(scratch->frames, used);
  *seconds += ckpt_seconds() - start;
  return ckpt_stream_write(stream, scratch->frames, RECORD_WORD_BYTES + used);
}

static bool read_chunk(Stream *stream, ZSTD_DCtx *context, Scratch *scratch, char *values,
                       size_t bytes) {
  if (!ckpt_stream_read(stream, scratch->frames, RECORD_WORD_BYTES)) return false;
  const uint64_t length = ckpt_record_get_word(scratch->frames);
  if (length > FRAMES_BYTES) return ckpt_stream_reject(stream, "a chunk has an impossible length");
  if (!ckpt_stream_read(stream, scratch->frames, (size_t)length)) return false;
  if (ZSTD_decompressDCtx(context, scratch->planes, bytes, scratch->frames, (size_t)length) !=
      bytes)
    return ckpt_stream_reject(stream, "a chunk does not decompress");
  unshuffle(scratch->planes, bytes, values);
  return true;
}

static bool check_taken(Stream *stream, const Scratch *scratch, const void *context) {
  if (scratch && context) return true;
  ckpt_fail_memory(stream->failure, sizeof *scratch, "compression");
  return false;
}

size_t ckpt_codec_bound(size_t bytes) {
  const size_t planes = PLANES * (bytes / CHUNK_BYTES + 1);
  return bytes + bytes / 256 + planes * (ZSTD_COMPRESSBOUND(PLANES) + RECORD_WORD_BYTES);
}

bool ckpt_codec_write(Stream *stream, const char *payload, size_t bytes, double *seconds) {
  Scratch *scratch = malloc(sizeof *scratch);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  bool written = check_taken(stream, scratch, context);
  for (size_t done = 0; written && done < bytes; done += CHUNK_BYTES)
    written = write_chunk(stream, context, scratch, payload + done, ckpt_stream_chunk(bytes - done),
                          seconds);
  ZSTD_freeCCtx(context);
  free(scratch);
  return written;
}

bool ckpt_codec_read(Stream *stream, char *payload, size_t bytes) {
  Scratch *scratch = malloc(sizeof *scratch);
  ZSTD_DCtx *context = ZSTD_createDCtx();
  bool whole = check_taken(stream, scratch, context);
  for (size_t done = 0; whole && done < bytes; done += CHUNK_BYTES)
    whole = read_chunk(stream, context, scratch, payload + done, ckpt_stream_chunk(bytes - done));
  ZSTD_freeDCtx(context);
  free(scratch);
  return whole;
}
