#include "app/resume/state_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "io/system/shared_file.h"
#include "sem/redistribution/redistribute.h"

enum { FORMAT = 1, WORD = sizeof(uint64_t), BATCH_WORDS = 4096 };

typedef struct {
  char magic[WORD];
  uint64_t format, rank, ranks, count, checksum;
} Header;

// Zeros fill each part up to a whole word.
static size_t padding(size_t bytes) {
  return (WORD - bytes % WORD) % WORD;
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

// On this rank; or with a share, on the rank that it has taken on.
static size_t saved_bytes(const Share *share, const StatePart *part) {
  return share ? redistribute_saved_bytes(share, part) : part->bytes;
}

// All but the checksum.
static Header header_of(MPI_Comm comm, const Share *share, const StateParts *parts) {
  Header header = {.format = FORMAT,
                   .rank = share ? share->round.rank : parallel_rank(comm),
                   .ranks = share ? share->round.ranks : parallel_size(comm)};
  memcpy(header.magic, "NEKADJOP", WORD);
  for (const StatePart *part = parts->first; part; part = part->next) {
    const size_t bytes = saved_bytes(share, part);
    header.count += (bytes + padding(bytes)) / WORD;
  }
  return header;
}

static int64_t block_bytes(size_t count) {
  return (int64_t)(sizeof(Header) + count * WORD);
}

bool state_file_write(MPI_Comm comm, const char *path, const StateParts *parts, Error *error) {
  Header header = header_of(comm, NULL, parts);
  header.checksum = state_file_checksum(parts);
  int64_t offset = shared_file_block_start(comm, block_bytes(header.count));
  SharedFile file;
  if (!shared_file_open(&file, comm, path, error)) return false;
  shared_file_reserve(&file, offset + block_bytes(header.count));
  shared_file_put(&file, offset, &header, sizeof header);
  offset += (int64_t)sizeof header;
  for (const StatePart *part = parts->first; part; part = part->next) {
    shared_file_put(&file, offset, part->data, part->bytes);
    shared_file_put(&file, offset + (int64_t)part->bytes, &(uint64_t){0}, padding(part->bytes));
    offset += (int64_t)(part->bytes + padding(part->bytes));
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

typedef struct {
  FILE *stream;
  const char *path;
  const Space *space;
  const StateParts *parts;
  int ranks; // that wrote it
  StateFound found;
} Reader;

static bool count_ranks(Reader *reader, Error *error) {
  if (!reader->stream) {
    reader->found = STATE_MISSING;
    return errno == ENOENT || files_fail(error, "read", reader->path, errno);
  }
  Header header = {0};
  const bool is_ours = fread(&header, sizeof header, 1, reader->stream) == 1 &&
                       memcmp(header.magic, "NEKADJOP", WORD) == 0;
  if (ferror(reader->stream)) return files_fail(error, "read", reader->path, errno);
  if (is_ours && header.ranks > 0 && header.ranks <= (uint64_t)reader->space->mesh->total_elements)
    reader->ranks = (int)header.ranks;
  else
    reader->found = STATE_DAMAGED;
  return !is_ours || header.format <= FORMAT ||
         error_set(error, ERROR_INPUT,
                   "%s has format %" PRIu64 ", and this release reads up to %d; use a later one, "
                   "or start anew with --fresh",
                   reader->path, header.format, FORMAT);
}

static bool verify(Reader *reader, int64_t start, Header expected, Error *error) {
  Header header = {0};
  const bool read = fseeko(reader->stream, start, SEEK_SET) == 0 &&
                    fread(&header, sizeof header, 1, reader->stream) == 1 &&
                    fold_stream(reader->stream, expected.count, &expected.checksum);
  if (!read || memcmp(&header, &expected, sizeof header) != 0) reader->found = STATE_DAMAGED;
  return !ferror(reader->stream) || files_fail(error, "read", reader->path, errno);
}

static bool read_at(const Reader *reader, int64_t offset, void *data, size_t bytes, Error *error) {
  FILE *stream = reader->stream;
  return bytes == 0 ||
         (fseeko(stream, offset, SEEK_SET) == 0 && fread(data, bytes, 1, stream) == 1) ||
         files_fail(error, "read", reader->path, feof(stream) ? EIO : errno);
}

static bool load_part(const Reader *reader, const Share *share, int64_t offset,
                      const StatePart *part, Error *error) {
  const size_t bytes = saved_bytes(share, part);
  Pool pool = {0};
  void *saved = share ? pool_take(&pool, bytes, 1) : part->data;
  const bool read = pool_check(&pool, error) && read_at(reader, offset, saved, bytes, error);
  const bool loaded = error_agree(reader->space->mesh->comm, read, error) &&
                      (!share || redistribute_part(share, reader->space, part, saved, error));
  pool_free(&pool);
  return loaded;
}

// The round's blocks begin at `*first`, which moves past them.
static bool read_round(Reader *reader, const Share *share, bool loads, int64_t *first,
                       Error *error) {
  MPI_Comm comm = reader->space->mesh->comm;
  const Header expected = header_of(comm, share, reader->parts);
  const bool has_block = !share || share->round.rank != NO_RANK;
  const int64_t block = has_block ? block_bytes(expected.count) : 0;
  int64_t offset = *first + shared_file_block_start(comm, block);
  *first += (int64_t)parallel_sum(comm, (double)block);
  if (!loads)
    return error_agree(comm, !has_block || verify(reader, offset, expected, error), error);
  offset += (int64_t)sizeof expected;
  for (const StatePart *part = reader->parts->first; part; part = part->next) {
    if (!load_part(reader, share, offset, part, error)) return false;
    const size_t bytes = saved_bytes(share, part);
    offset += (int64_t)(bytes + padding(bytes));
  }
  return true;
}

static bool read_rounds(Reader *reader, bool loads, Error *error) {
  const Mesh *mesh = reader->space->mesh;
  int64_t first = 0;
  if (reader->ranks == parallel_size(mesh->comm))
    return read_round(reader, NULL, loads, &first, error);
  Share share = {0};
  bool read = true;
  for (Round round = round_first(mesh->comm, reader->ranks); read && round.number < round.count;
       round = round_next(mesh->comm, round))
    read = share_begin_round(&share, mesh, round, error) &&
           read_round(reader, &share, loads, &first, error);
  share_free(&share);
  return read;
}

static bool is_whole_so_far(Reader *reader) {
  reader->found = (StateFound)parallel_max(reader->space->mesh->comm, reader->found);
  return reader->found == STATE_WHOLE;
}

// The file is read twice, since no part may change until every block has been found whole.
bool state_file_read(const Space *space, const char *path, const StateParts *parts,
                     StateFound *found, Error *error) {
  MPI_Comm comm = space->mesh->comm;
  Reader reader = {fopen(path, "rb"), path, space, parts, .found = STATE_WHOLE};
  bool read = error_agree(comm, count_ranks(&reader, error), error);
  MPI_Bcast(&reader.ranks, 1, MPI_INT, 0, comm);
  if (read && is_whole_so_far(&reader) && reader.stream) read = read_rounds(&reader, false, error);
  if (read && is_whole_so_far(&reader) && reader.stream) read = read_rounds(&reader, true, error);
  if (reader.stream) fclose(reader.stream);
  *found = reader.found;
  return read;
}
