// Lossless compression of a payload, a chunk at a time. The bytes of a chunk's 8-byte values are
// sorted into planes, because the signs and exponents of a field are alike and its last digits are
// noise, and each plane is a zstd frame of its own.
#ifndef CKPT_CODEC_H
#define CKPT_CODEC_H

#include "storage/stream.h"

// Adds the time spent compressing to `seconds`.
bool ckpt_codec_write(Stream *stream, const char *payload, size_t bytes, double *seconds);
bool ckpt_codec_read(Stream *stream, char *payload, size_t bytes);

#endif
