// Lossless compression of a payload for disk.c, by a byte shuffle and Zstandard. The bytes of a
// chunk's 8-byte values are sorted into planes, because the signs and exponents of a field are
// alike and its last digits are noise. Each plane is a zstd frame of its own.
#ifndef CKPT_CODEC_H
#define CKPT_CODEC_H

#include "storage/stream.h"

// Compresses a payload into the stream, and adds the time spent compressing to `seconds`.
bool ckpt_codec_write(Stream *stream, const char *payload, size_t bytes, double *seconds);

// Returns the most that a payload can grow to.
size_t ckpt_codec_bound(size_t bytes);

// Decompresses a payload of `bytes` from the stream.
bool ckpt_codec_read(Stream *stream, char *payload, size_t bytes);

#endif
