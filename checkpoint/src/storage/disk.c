#include "storage/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/codec.h"

Contents ckpt_disk_contents(const Disk *disk, RecordKind kind) {
  return kind == RECORD_ADJOINT ? disk->adjoint : disk->state;
}

static FilePath path_of(const Disk *disk, Tier tier, Key key, bool temporary) {
  return ckpt_file_path(&disk->tiers[tier], (FileName){disk->tag, key, disk->rank, temporary});
}

FilePath ckpt_disk_path(const Disk *disk, Tier tier, Key key) {
  return path_of(disk, tier, key, false);
}

int64_t ckpt_disk_plain_bytes(const Disk *disk, RecordKind kind) {
  const Contents contents = ckpt_disk_contents(disk, kind);
  return (int64_t)(ckpt_record_preamble_bytes(contents, disk->notes) + contents.payload_bytes +
                   RECORD_WORD_BYTES);
}

// The cap is shared out by payload, so a rank that has little must not pay for its header.
static Stream stream_for(const Disk *disk, Tier tier, Key key, const FilePath *path, Pacer pacer,
                         Failure *failure) {
  const double payload = (double)ckpt_disk_contents(disk, key.kind).payload_bytes;
  const double file = (double)ckpt_disk_plain_bytes(disk, key.kind);
  const bool capped = tier == disk->last_tier && payload > 0;
  return (Stream){.path = path->text,
                  .pacer = pacer,
                  .bytes_per_second = capped ? disk->bytes_per_second * file / payload : 0,
                  .failure = failure};
}

// Closes a temporary file, and gives it its name if it is whole.
static bool commit(const Disk *disk, Tier tier, Key key, Stream *stream, bool whole) {
  whole = whole && ckpt_stream_seal(stream);
  ckpt_stream_close(stream);
  if (whole && rename(stream->path, ckpt_disk_path(disk, tier, key).text) != 0)
    whole = ckpt_fail_system(stream->failure, "rename", stream->path);
  if (whole)
    ckpt_directory_sync(&disk->tiers[tier]);
  else
    unlink(stream->path);
  return whole;
}

static bool write_record(Stream *stream, const Preamble *preamble, const char *payload,
                         double *seconds) {
  const size_t bytes = preamble->contents.payload_bytes;
  if (!ckpt_stream_write(stream, preamble->data, preamble->bytes)) return false;
  if (preamble->header.words[WORD_ENCODING] == CKPT_LOSSLESS)
    return ckpt_codec_write(stream, payload, bytes, seconds);
  return ckpt_stream_write(stream, payload, bytes);
}

bool ckpt_disk_write(const Disk *disk, Key key, Header header, const char *payload, Pacer pacer,
                     Written *written, Failure *failure) {
  header.words[WORD_KIND] = key.kind;
  header.words[WORD_STEP] = key.step;
  header.words[WORD_RUN] = disk->run;
  header.words[WORD_RANK] = disk->rank;
  header.words[WORD_RANKS] = disk->ranks;
  header.words[WORD_ENCODING] = disk->compresses ? CKPT_LOSSLESS : CKPT_UNCOMPRESSED;
  Preamble preamble;
  if (!ckpt_record_compose(header, ckpt_disk_contents(disk, key.kind), disk->notes, &preamble,
                           failure))
    return false;
  const FilePath path = path_of(disk, TIER_DISK, key, true);
  Stream stream = stream_for(disk, TIER_DISK, key, &path, pacer, failure);
  const bool whole =
      ckpt_stream_open(&stream, O_WRONLY | O_CREAT | O_EXCL) &&
      commit(disk, TIER_DISK, key, &stream,
             write_record(&stream, &preamble, payload, &written->compression_seconds));
  free(preamble.data);
  written->bytes = stream.bytes;
  return whole;
}

// The checksum is verified on one side and made anew on the other.
static bool copy_record(Stream *source, Stream *target) {
  struct stat status;
  if (fstat(source->descriptor, &status) != 0)
    return ckpt_fail_system(source->failure, "measure", source->path);
  char *chunk = malloc(CHUNK_BYTES);
  if (!chunk) return ckpt_fail_memory(source->failure, CHUNK_BYTES, "a move to the archive");
  bool copied = true;
  for (int64_t left = status.st_size - RECORD_WORD_BYTES; copied && left > 0; left -= CHUNK_BYTES) {
    const size_t bytes = ckpt_stream_chunk((size_t)left);
    copied = ckpt_stream_read(source, chunk, bytes) && ckpt_stream_write(target, chunk, bytes);
  }
  free(chunk);
  return copied && ckpt_stream_verify(source);
}

bool ckpt_disk_archive(const Disk *disk, Key key, Pacer pacer, Failure *failure) {
  const FilePath from = ckpt_disk_path(disk, TIER_DISK, key);
  const FilePath to = path_of(disk, TIER_ARCHIVE, key, true);
  Stream source = stream_for(disk, TIER_DISK, key, &from, pacer, failure);
  Stream target = stream_for(disk, TIER_ARCHIVE, key, &to, pacer, failure);
  if (!ckpt_stream_open(&source, O_RDONLY)) return false;
  const bool moved = ckpt_stream_open(&target, O_WRONLY | O_CREAT | O_EXCL) &&
                     commit(disk, TIER_ARCHIVE, key, &target, copy_record(&source, &target));
  ckpt_stream_close(&source);
  if (moved && !(key.kind == RECORD_STATE && key.step == 0)) unlink(from.text);
  return moved;
}

// The caller frees preamble->data, whatever the result.
static bool read_preamble(Stream *stream, Preamble *preamble) {
  unsigned char start[PREAMBLE_START_BYTES];
  if (!ckpt_stream_read(stream, start, sizeof start)) return false;
  const char *fault = ckpt_record_measure(start, &preamble->bytes);
  if (fault) return ckpt_stream_reject(stream, fault);
  preamble->data = malloc(preamble->bytes);
  if (!preamble->data)
    return ckpt_fail_memory(stream->failure, (double)preamble->bytes, "a file's header");
  memcpy(preamble->data, start, sizeof start);
  if (!ckpt_stream_read(stream, preamble->data + sizeof start, preamble->bytes - sizeof start))
    return false;
  fault = ckpt_record_parse(preamble);
  return !fault || ckpt_stream_reject(stream, fault);
}

bool ckpt_disk_read_preamble(const Disk *disk, Tier tier, Key key, Preamble *preamble,
                             Failure *failure) {
  const FilePath path = ckpt_disk_path(disk, tier, key);
  Stream stream = {.path = path.text, .failure = failure};
  *preamble = (Preamble){0};
  if (!ckpt_stream_open(&stream, O_RDONLY)) return false;
  const bool sound = read_preamble(&stream, preamble);
  ckpt_stream_close(&stream);
  return sound;
}

static const char *foreignness(const Disk *disk, Key key, const int64_t *words) {
  if (words[WORD_VERSION] != RECORD_VERSION) return "it has another format version";
  if (words[WORD_RUN] != disk->run) return "it belongs to another run";
  if (words[WORD_RANK] != disk->rank || words[WORD_RANKS] != disk->ranks)
    return "it belongs to another rank";
  if (words[WORD_KIND] != key.kind || words[WORD_STEP] != key.step) return "it holds another step";
  return (uint64_t)words[WORD_ENCODING] > CKPT_LOSSLESS ? "its encoding is unknown" : NULL;
}

// No length of the payload is taken from the file: it must match what this run would have written.
static bool read_payload(const Disk *disk, Key key, Stream *stream, const Preamble *preamble,
                         char *payload) {
  const Contents expected = ckpt_disk_contents(disk, key.kind);
  char difference[320];
  const char *fault = foreignness(disk, key, preamble->header.words);
  if (fault) return ckpt_stream_reject(stream, fault);
  if (ckpt_record_contents_differ(preamble->contents, expected, difference, sizeof difference))
    return ckpt_stream_reject(stream, difference);
  if (preamble->header.words[WORD_ENCODING] == CKPT_LOSSLESS)
    return ckpt_codec_read(stream, payload, expected.payload_bytes);
  return ckpt_stream_read(stream, payload, expected.payload_bytes);
}

bool ckpt_disk_read(const Disk *disk, Tier tier, Key key, char *payload, Pacer pacer,
                    Failure *failure) {
  const FilePath path = ckpt_disk_path(disk, tier, key);
  Stream stream = stream_for(disk, tier, key, &path, pacer, failure);
  Preamble preamble = {0};
  if (!ckpt_stream_open(&stream, O_RDONLY)) return false;
  const bool whole = read_preamble(&stream, &preamble) &&
                     read_payload(disk, key, &stream, &preamble, payload) &&
                     ckpt_stream_verify(&stream);
  ckpt_stream_close(&stream);
  free(preamble.data);
  return whole;
}

bool ckpt_disk_has(const Disk *disk, Tier tier, Key key) {
  return tier <= disk->last_tier && access(ckpt_disk_path(disk, tier, key).text, F_OK) == 0;
}

bool ckpt_disk_remove(const Disk *disk, Key key) {
  bool removed = false;
  for (Tier tier = TIER_DISK; tier <= disk->last_tier; tier++)
    removed |= unlink(ckpt_disk_path(disk, tier, key).text) == 0;
  return removed;
}
