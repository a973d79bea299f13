#include "app/state_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "io/files.h"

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

// The ranks' blocks follow one another.
static off_t block_start(MPI_Comm comm, size_t count) {
  const int64_t bytes = (int64_t)(sizeof(Header) + count * WORD);
  int64_t end = 0;
  MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, comm);
  return end - bytes;
}

static bool write_block(const char *path, off_t start, Header header, const void *words,
                        Error *error) {
  FILE *stream = fopen(path, "r+b");
  if (!stream) return files_fail(error, "write", path, errno);
  const bool written = fseeko(stream, start, SEEK_SET) == 0 &&
                       fwrite(&header, sizeof header, 1, stream) == 1 &&
                       fwrite(words, WORD, header.count, stream) == header.count &&
                       fflush(stream) == 0 && fsync(fileno(stream)) == 0;
  const int cause = errno;
  return (fclose(stream) == 0 && written) ||
         files_fail(error, "write", path, written ? errno : cause);
}

static bool create_empty(const char *path, Error *error) {
  FILE *stream = fopen(path, "wb");
  return (stream && fclose(stream) == 0) || files_fail(error, "write", path, errno);
}

bool state_file_write(MPI_Comm comm, const char *path, const void *words, size_t count,
                      Error *error) {
  const Path temporary = path_temporary(path);
  const bool first = parallel_rank(comm) == 0;
  const off_t start = block_start(comm, count);
  const Header header = header_of(comm, words, count);
  if (error_agree(comm, !first || create_empty(temporary.text, error), error) &&
      error_agree(comm, write_block(temporary.text, start, header, words, error), error) &&
      error_agree(comm, !first || files_replace(temporary.text, path, error), error))
    return true;
  if (first) unlink(temporary.text);
  return false;
}

static bool read_block(MPI_Comm comm, const char *path, void *words, size_t count,
                       StateFound *found, Error *error) {
  const off_t start = block_start(comm, count);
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
