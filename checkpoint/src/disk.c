#include "disk.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "stream.h"

static void name_file(const Disk *disk, int64_t step, const char *suffix,
                      char path[FILE_PATH_BYTES]) {
  snprintf(path, FILE_PATH_BYTES, "%s/run%016" PRIx64 "-state%09" PRId64 "-rank%d.%s",
           disk->directory.path, (uint64_t)disk->author.run, step, disk->author.rank, suffix);
}

static size_t payload_bytes(const Disk *disk) {
  return ckpt_regions_bytes(&disk->regions, SET_SNAPSHOT);
}

// The cap is shared out by payload, so a rank that has little must not pay for its header.
static Stream stream_for(const Disk *disk, const char *path, const Preamble *preamble, Pacer pacer,
                         Failure *failure) {
  const double payload = (double)payload_bytes(disk);
  const double file = payload + (double)(preamble->bytes + RECORD_WORD_BYTES);
  const double rate = payload > 0 ? disk->bytes_per_second * file / payload : 0;
  return (Stream){.path = path, .pacer = pacer, .bytes_per_second = rate, .failure = failure};
}

// Fills the stream's file, and gives it the name `path` once it is whole.
static bool commit(Stream *stream, const Preamble *preamble, const char *payload, size_t bytes,
                   const char *path) {
  if (!ckpt_stream_open(stream, O_WRONLY | O_CREAT | O_EXCL)) return false;
  bool whole = ckpt_stream_write(stream, preamble->data, preamble->bytes) &&
               ckpt_stream_write(stream, payload, bytes) && ckpt_stream_seal(stream);
  ckpt_stream_close(stream);
  if (whole && rename(stream->path, path) != 0)
    whole = ckpt_fail_system(stream->failure, "rename", stream->path);
  if (!whole) unlink(stream->path);
  return whole;
}

bool ckpt_disk_write(const Disk *disk, int64_t step, const char *payload, Pacer pacer,
                     Failure *failure) {
  char temporary[FILE_PATH_BYTES], path[FILE_PATH_BYTES];
  name_file(disk, step, "tmp", temporary);
  name_file(disk, step, "ckpt", path);
  Preamble preamble;
  if (!ckpt_record_preamble(disk->author, &disk->regions, step, &preamble, failure)) return false;
  Stream stream = stream_for(disk, temporary, &preamble, pacer, failure);
  const bool written = commit(&stream, &preamble, payload, payload_bytes(disk), path);
  free(preamble.data);
  if (written) ckpt_directory_sync(&disk->directory);
  return written;
}

// No length is taken from the file: it must match what this run would have written.
static bool check_preamble(Stream *stream, const Preamble *expected) {
  unsigned char *found = malloc(expected->bytes);
  if (!found) return ckpt_fail_memory(stream->failure, (double)expected->bytes, "a file's header");
  const bool complete = ckpt_stream_read(stream, found, expected->bytes);
  const char *difference = complete ? ckpt_record_difference(expected, found) : NULL;
  free(found);
  return difference ? ckpt_stream_reject(stream, difference) : complete;
}

static bool load(Stream *stream, const Preamble *expected, char *payload, size_t bytes) {
  if (!ckpt_stream_open(stream, O_RDONLY)) return false;
  const bool whole = check_preamble(stream, expected) && ckpt_stream_read(stream, payload, bytes) &&
                     ckpt_stream_verify(stream);
  ckpt_stream_close(stream);
  return whole;
}

bool ckpt_disk_read(const Disk *disk, int64_t step, char *payload, Pacer pacer, Failure *failure) {
  char path[FILE_PATH_BYTES];
  name_file(disk, step, "ckpt", path);
  Preamble expected;
  if (!ckpt_record_preamble(disk->author, &disk->regions, step, &expected, failure)) return false;
  Stream stream = stream_for(disk, path, &expected, pacer, failure);
  const bool whole = load(&stream, &expected, payload, payload_bytes(disk));
  free(expected.data);
  return whole;
}

void ckpt_disk_remove(const Disk *disk, int64_t step) {
  char path[FILE_PATH_BYTES];
  name_file(disk, step, "ckpt", path);
  unlink(path);
}
