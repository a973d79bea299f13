#include "app/resume/state_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "io/system/shared_file.h"

enum { FORMAT = 1, WORD = sizeof(uint64_t), BATCH_WORDS = 4096 };

typedef struct {
  char magic[WORD];
  uint64_t format, rank, ranks, count, checksum;
} Header;

// Zeros fill each part up to a whole word.
static size_t padding(const StatePart *part) {
  return (WORD - part->bytes % WORD) % WORD;
}

static uint64_t fold(uint64_t checksum, const void *data, size_t bytes) {
  uint64_t word = 0;
  size_t done = 0;
  for (; done + WORD <= bytes; done += WORD) {
    memcpy(&word, (const char *)data + done, WORD);
    checksum = hash_mix(checksum, word);
  }
  if (done == bytes) return checksum;
  word = 0;
  memcpy(&word, (const char *)data + done, bytes - done);
  return hash_mix(checksum, word);
}

uint64_t state_file_checksum(const StateParts *parts) {
  uint64_t checksum = 0;
  for (const StatePart *part = parts->first; part; part = part->next)
    checksum = fold(checksum, part->data, part->bytes);
  return checksum;
}

// All but the checksum.
static Header header_of(MPI_Comm comm, const StateParts *parts) {
  Header header = {.format = FORMAT, .rank = parallel_rank(comm), .ranks = parallel_size(comm)};
  memcpy(header.magic, "NEKADJOP", WORD);
  for (const StatePart *part = parts->first; part; part = part->next)
    header.count += (part->bytes + padding(part)) / WORD;
  return header;
}

static int64_t block_bytes(size_t count) {
  return (int64_t)(sizeof(Header) + count * WORD);
}

bool state_file_write(MPI_Comm comm, const char *path, const StateParts *parts, Error *error) {
  Header header = header_of(comm, parts);
  header.checksum = state_file_checksum(parts);
  int64_t offset = shared_file_block_start(comm, block_bytes(header.count));
  SharedFile file;
  if (!shared_file_open(&file, comm, path, error)) return false;
  shared_file_reserve(&file, offset + block_bytes(header.count));
  shared_file_put(&file, offset, &header, sizeof header);
  offset += (int64_t)sizeof header;
  for (const StatePart *part = parts->first; part; part = part->next) {
    shared_file_put(&file, offset, part->data, part->bytes);
    shared_file_put(&file, offset + (int64_t)part->bytes, &(uint64_t){0}, padding(part));
    offset += (int64_t)(part->bytes + padding(part));
  }
  return shared_file_close(&file);
}

static bool fold_stream(FILE *stream, size_t count, uint64_t *checksum) {
  uint64_t batch[BATCH_WORDS];
  for (size_t done = 0; done < count; done += BATCH_WORDS) {
    const size_t size = count - done < BATCH_WORDS ? count - done : BATCH_WORDS;
    if (fread(batch, WORD, size, stream) != size) return false;
    *checksum = fold(*checksum, batch, size * WORD);
  }
  return true;
}

static bool verify(FILE *stream, const char *path, int64_t start, Header expected,
                   StateFound *found, Error *error) {
  Header header = {0};
  const bool read = fseeko(stream, start, SEEK_SET) == 0 &&
                    fread(&header, sizeof header, 1, stream) == 1 &&
                    fold_stream(stream, expected.count, &expected.checksum);
  if (ferror(stream)) return files_fail(error, "read", path, errno);
  *found = read && !memcmp(&header, &expected, sizeof header) ? STATE_WHOLE : STATE_DAMAGED;
  return memcmp(header.magic, expected.magic, WORD) != 0 || header.format <= FORMAT ||
         error_set(error, ERROR_INPUT,
                   "%s has format %" PRIu64 ", and this release reads up to %d; use a later one, "
                   "or start anew with --fresh",
                   path, header.format, FORMAT);
}

static bool load(FILE *stream, const char *path, int64_t start, const StateParts *parts,
                 Error *error) {
  int64_t offset = start + (int64_t)sizeof(Header);
  for (const StatePart *part = parts->first; part; part = part->next) {
    if (part->bytes > 0 &&
        (fseeko(stream, offset, SEEK_SET) != 0 || fread(part->data, part->bytes, 1, stream) != 1))
      return files_fail(error, "read", path, feof(stream) ? EIO : errno);
    offset += (int64_t)(part->bytes + padding(part));
  }
  return true;
}

// The file is read twice, since no part may change until every rank has found its block whole.
bool state_file_read(MPI_Comm comm, const char *path, const StateParts *parts, StateFound *found,
                     Error *error) {
  Header expected = header_of(comm, parts);
  const int64_t start = shared_file_block_start(comm, block_bytes(expected.count));
  FILE *stream = fopen(path, "rb");
  *found = STATE_MISSING;
  bool read = stream ? verify(stream, path, start, expected, found, error)
                     : errno == ENOENT || files_fail(error, "read", path, errno);
  read = error_agree(comm, read, error);
  *found = (StateFound)parallel_max(comm, *found);
  if (read && *found == STATE_WHOLE)
    read = error_agree(comm, stream && load(stream, path, start, parts, error), error);
  if (stream) fclose(stream);
  return read;
}
