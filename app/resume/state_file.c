#include "app/resume/state_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "io/system/shared_file.h"

enum { FORMAT = 1, WORD = sizeof(uint64_t) };

typedef struct {
  char magic[WORD];
  uint64_t format, rank, ranks, count, checksum;
} Header;

static Header header_of(MPI_Comm comm, const void *words, size_t count) {
  Header header = {
      .format = FORMAT, .rank = parallel_rank(comm), .ranks = parallel_size(comm), .count = count};
  memcpy(header.magic, "NEKADJOP", WORD);
  for (size_t i = 0; i < count; i++) {
    uint64_t word = 0;
    memcpy(&word, (const char *)words + i * WORD, WORD);
    header.checksum = hash_mix(header.checksum, word);
  }
  return header;
}

static int64_t block_bytes(size_t count) {
  return (int64_t)(sizeof(Header) + count * WORD);
}

bool state_file_write(MPI_Comm comm, const char *path, const void *words, size_t count,
                      Error *error) {
  const int64_t start = shared_file_block_start(comm, block_bytes(count));
  const Header header = header_of(comm, words, count);
  SharedFile file;
  if (!shared_file_open(&file, comm, path, error)) return false;
  shared_file_reserve(&file, start + block_bytes(count));
  shared_file_put(&file, start, &header, sizeof header);
  shared_file_put(&file, start + (int64_t)sizeof header, words, count * WORD);
  return shared_file_close(&file);
}

static bool read_block(MPI_Comm comm, const char *path, void *words, size_t count,
                       StateFound *found, Error *error) {
  const int64_t start = shared_file_block_start(comm, block_bytes(count));
  FILE *stream = fopen(path, "rb");
  *found = STATE_MISSING;
  if (!stream) return errno == ENOENT || files_fail(error, "read", path, errno);
  Header header = {0};
  const bool read = fseeko(stream, start, SEEK_SET) == 0 &&
                    fread(&header, sizeof header, 1, stream) == 1 &&
                    fread(words, WORD, count, stream) == count;
  const int cause = ferror(stream) ? errno : 0;
  fclose(stream);
  if (cause) return files_fail(error, "read", path, cause);
  const Header expected = header_of(comm, words, count);
  *found = read && !memcmp(&header, &expected, sizeof header) ? STATE_WHOLE : STATE_DAMAGED;
  return memcmp(header.magic, expected.magic, WORD) != 0 || header.format <= FORMAT ||
         error_set(error, ERROR_INPUT,
                   "%s has format %" PRIu64 ", and this release reads up to %d; use a later one, "
                   "or start anew with --fresh",
                   path, header.format, FORMAT);
}

bool state_file_read(MPI_Comm comm, const char *path, void *words, size_t count, StateFound *found,
                     Error *error) {
  if (!error_agree(comm, read_block(comm, path, words, count, found, error), error)) return false;
  *found = (StateFound)parallel_max(comm, *found);
  return true;
}
