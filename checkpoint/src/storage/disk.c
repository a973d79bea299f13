#include "storage/disk.h"

#include <stdlib.h>
#include <string.h>

#include "storage/codec.h"

// The cap is shared out by payload, so it is raised by the header's part of the file. Otherwise a
// rank with a tiny payload would take far longer than the others.
static Stream stream_for(const Disk *disk, const Site *site, Pacer pacer, Failure *failure) {
  const RecordKind kind = site->name.key.kind;
  const double payload = (double)disk->contents[kind].payload_bytes;
  const double file = (double)ckpt_layout_plain_bytes(disk, kind);
  const bool capped = site->tier == disk->last_tier && payload > 0;
  return (Stream){.pacer = pacer,
                  .bytes_per_second = capped ? disk->bytes_per_second * file / payload : 0,
                  .failure = failure};
}

static bool write_record(Stream *stream, const Preamble *preamble, const char *payload,
                         double *seconds) {
  const size_t bytes = preamble->contents.payload_bytes;
  if (!ckpt_stream_write(stream, preamble->data, preamble->bytes)) return false;
  if (preamble->header.words[WORD_ENCODING] == CKPT_LOSSLESS)
    return ckpt_codec_write(stream, payload, bytes, seconds);
  return ckpt_stream_write(stream, payload, bytes);
}

bool ckpt_disk_write(const Disk *disk, Site target, Header header, const char *payload, Pacer pacer,
                     Written *written, Failure *failure) {
  const RecordKind kind = target.name.key.kind;
  header.words[WORD_KIND] = kind;
  header.words[WORD_STEP] = target.step;
  header.words[WORD_RUN] = disk->run;
  header.words[WORD_RANK] = disk->rank;
  header.words[WORD_RANKS] = disk->ranks;
  header.words[WORD_ENCODING] =
      disk->compresses && kind != RECORD_TAPE ? CKPT_LOSSLESS : CKPT_UNCOMPRESSED;
  Preamble preamble;
  if (!ckpt_record_compose(header, disk->contents[kind], ckpt_layout_notes(disk, kind), &preamble,
                           failure))
    return false;
  Stream stream = stream_for(disk, &target, pacer, failure);
  const bool whole =
      ckpt_layout_create(disk, &target, &stream) &&
      ckpt_layout_commit(disk, &target, &stream,
                         write_record(&stream, &preamble, payload, &written->compression_seconds));
  free(preamble.data);
  written->bytes = stream.bytes;
  return whole;
}

// The checksum is verified on one side and made anew on the other.
static bool copy_record(const Site *source, Stream *from, Stream *to) {
  char *chunk = malloc(CHUNK_BYTES);
  if (!chunk) return ckpt_fail_memory(from->failure, CHUNK_BYTES, "a copy to the archive");
  bool copied = true;
  for (int64_t left = source->bytes - RECORD_WORD_BYTES; copied && left > 0; left -= CHUNK_BYTES) {
    const size_t bytes = ckpt_stream_chunk((size_t)left);
    copied = ckpt_stream_read(from, chunk, bytes) && ckpt_stream_write(to, chunk, bytes);
  }
  free(chunk);
  return copied && ckpt_stream_verify(from, ckpt_layout_ends_file(source));
}

bool ckpt_disk_archive(const Disk *disk, Key key, Pacer pacer, Failure *failure) {
  Site source = ckpt_layout_source(disk, TIER_DISK, key, key.step, disk->rank);
  Site target = ckpt_layout_target(disk, TIER_ARCHIVE, key, key.step);
  Stream from = stream_for(disk, &source, pacer, failure);
  Stream to = stream_for(disk, &target, pacer, failure);
  if (!ckpt_layout_open(disk, &source, &from)) return false;
  // An earlier job's compressed record may not fit this one's place in a shared file.
  const bool fits = disk->group.count == 1 || source.bytes <= ckpt_layout_room(disk, key.kind) ||
                    ckpt_stream_reject(&from, "it is too long");
  const bool copied = fits && ckpt_layout_create(disk, &target, &to) &&
                      ckpt_layout_commit(disk, &target, &to, copy_record(&source, &from, &to));
  ckpt_stream_close(&from);
  return copied;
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

bool ckpt_disk_read_preamble(const Disk *disk, Site source, Preamble *preamble, Failure *failure) {
  Stream stream = {.failure = failure};
  *preamble = (Preamble){0};
  if (!ckpt_layout_open(disk, &source, &stream)) return false;
  const bool sound = read_preamble(&stream, preamble);
  ckpt_stream_close(&stream);
  return sound;
}

static const char *misfit(const Disk *disk, const Site *source, int ranks, const Header *header) {
  const int64_t *words = header->words;
  if (!ckpt_record_is_readable(header)) return "it has another format version";
  if (words[WORD_RUN] != disk->run) return "it belongs to another run";
  if (words[WORD_RANK] != source->rank || words[WORD_RANKS] != ranks)
    return "it belongs to another rank";
  if (words[WORD_KIND] != source->name.key.kind || words[WORD_STEP] != source->step)
    return "it holds another step";
  return (uint64_t)words[WORD_ENCODING] > CKPT_LOSSLESS ? "its encoding is unknown" : NULL;
}

static bool read_own_preamble(const Disk *disk, const Site *source, int ranks, Stream *stream,
                              Preamble *preamble) {
  if (!read_preamble(stream, preamble)) return false;
  const char *fault = misfit(disk, source, ranks, &preamble->header);
  return !fault || ckpt_stream_reject(stream, fault);
}

static bool read_payload(const Site *source, Stream *stream, const Preamble *preamble,
                         char *payload) {
  const size_t bytes = preamble->contents.payload_bytes;
  return (preamble->header.words[WORD_ENCODING] == CKPT_LOSSLESS
              ? ckpt_codec_read(stream, payload, bytes)
              : ckpt_stream_read(stream, payload, bytes)) &&
         ckpt_stream_verify(stream, ckpt_layout_ends_file(source));
}

// No length of the payload is taken from the file: it must match what this run would have written.
static bool check_contents(Contents expected, Stream *stream, const Preamble *preamble) {
  char difference[320];
  return !ckpt_record_contents_differ(preamble->contents, expected, difference,
                                      sizeof difference) ||
         ckpt_stream_reject(stream, difference);
}

bool ckpt_disk_read(const Disk *disk, Site source, Header *header, char *payload, Pacer pacer,
                    Failure *failure) {
  Stream stream = stream_for(disk, &source, pacer, failure);
  Preamble preamble = {0};
  if (!ckpt_layout_open(disk, &source, &stream)) return false;
  const bool whole = read_own_preamble(disk, &source, disk->ranks, &stream, &preamble) &&
                     check_contents(disk->contents[source.name.key.kind], &stream, &preamble) &&
                     read_payload(&source, &stream, &preamble, payload);
  ckpt_stream_close(&stream);
  *header = preamble.header;
  free(preamble.data);
  return whole;
}

static bool make_room(Stream *stream, ForeignRecord *record) {
  const Contents contents = record->preamble.contents;
  record->region_count = ckpt_record_list_regions(contents, NULL, NULL);
  if (record->region_count < 0 || contents.payload_bytes > PTRDIFF_MAX / 2)
    return ckpt_stream_reject(stream, "its header is malformed");
  record->payload = malloc(contents.payload_bytes + 1);
  record->regions = calloc((size_t)record->region_count + 1, sizeof *record->regions);
  if (!record->payload || !record->regions)
    return ckpt_fail_memory(stream->failure, (double)contents.payload_bytes,
                            "another rank's checkpoint");
  ckpt_record_list_regions(contents, record->payload, record->regions);
  return true;
}

bool ckpt_disk_read_foreign(const Disk *disk, Site source, int ranks, ForeignRecord *record,
                            Failure *failure) {
  Stream stream = {.failure = failure};
  if (!ckpt_layout_open(disk, &source, &stream)) return false;
  const bool whole = read_own_preamble(disk, &source, ranks, &stream, &record->preamble) &&
                     make_room(&stream, record) &&
                     read_payload(&source, &stream, &record->preamble, record->payload);
  ckpt_stream_close(&stream);
  return whole;
}

void ckpt_foreign_record_free(ForeignRecord *record) {
  free(record->preamble.data);
  free(record->payload);
  free(record->regions);
  *record = (ForeignRecord){0};
}
