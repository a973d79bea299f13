#include "storage/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const unsigned char magic[RECORD_WORD_BYTES] = {'N', 'E', 'K', 'A', 'D', 'J', 'C', 'K'};

void ckpt_record_put_word(unsigned char *bytes, uint64_t word) {
  for (int i = 0; i < RECORD_WORD_BYTES; i++) bytes[i] = (unsigned char)(word >> 8 * i);
}

uint64_t ckpt_record_get_word(const unsigned char *bytes) {
  uint64_t word = 0;
  for (int i = 0; i < RECORD_WORD_BYTES; i++) word |= (uint64_t)bytes[i] << 8 * i;
  return word;
}

static unsigned char *put_text(unsigned char *next, const char *text) {
  return (unsigned char *)stpcpy((char *)next, text) + 1;
}

// Adds a set to the contents, and to the table unless that is NULL.
static void list_set(const Regions *regions, RegionSet set, Contents *contents,
                     unsigned char *table) {
  for (int64_t i = 0; i < regions->count; i++) {
    const ckpt_region *region = &regions->items[i];
    if (!ckpt_region_in_set(region, set)) continue;
    const size_t bytes = ckpt_regions_packed_bytes(regions, region, set);
    if (table) {
      ckpt_record_put_word(table + contents->table_bytes, bytes);
      put_text(table + contents->table_bytes + RECORD_WORD_BYTES, region->name);
    }
    contents->table_bytes += RECORD_WORD_BYTES + strlen(region->name) + 1;
    contents->payload_bytes += bytes;
  }
}

static Contents list_kind(const Regions *regions, RecordKind kind, unsigned char *table) {
  Contents contents = {.table = table};
  if (kind == RECORD_ADJOINT) {
    list_set(regions, SET_ADJOINT, &contents, table);
  } else {
    list_set(regions, kind == RECORD_TAPE ? SET_TAPE_BEFORE : SET_SNAPSHOT, &contents, table);
    list_set(regions, kind == RECORD_TAPE ? SET_TAPE_AFTER : SET_FIRST_RUN, &contents, table);
  }
  return contents;
}

bool ckpt_record_list_contents(const Regions *regions, RecordKind kind, Contents *contents,
                               Failure *failure) {
  const size_t bytes = list_kind(regions, kind, NULL).table_bytes;
  unsigned char *table = malloc(bytes + 1);
  if (!table) return ckpt_fail_memory(failure, (double)bytes, "a file's header");
  *contents = list_kind(regions, kind, table);
  return true;
}

size_t ckpt_record_preamble_bytes(Contents contents, Notes notes) {
  return sizeof(Header) + contents.table_bytes + strlen(notes.fingerprint) + 1 +
         strlen(notes.arithmetic) + 1 + RECORD_WORD_BYTES;
}

bool ckpt_record_compose(Header header, Contents contents, Notes notes, Preamble *preamble,
                         Failure *failure) {
  const size_t bytes = ckpt_record_preamble_bytes(contents, notes);
  header.words[WORD_MAGIC] = (int64_t)ckpt_record_get_word(magic);
  header.words[WORD_VERSION] = RECORD_VERSION;
  header.words[WORD_PREAMBLE_BYTES] = (int64_t)bytes;
  header.words[WORD_TABLE_BYTES] = (int64_t)contents.table_bytes;
  header.words[WORD_PAYLOAD_BYTES] = (int64_t)contents.payload_bytes;
  unsigned char *data = malloc(bytes), *next = data;
  if (!data) return ckpt_fail_memory(failure, (double)bytes, "a file's header");
  for (int i = 0; i < HEADER_WORDS; i++, next += RECORD_WORD_BYTES)
    ckpt_record_put_word(next, (uint64_t)header.words[i]);
  if (contents.table_bytes > 0) memcpy(next, contents.table, contents.table_bytes);
  next = put_text(put_text(next + contents.table_bytes, notes.fingerprint), notes.arithmetic);
  ckpt_record_put_word(next, XXH3_64bits(data, bytes - RECORD_WORD_BYTES));
  *preamble = (Preamble){data, bytes, header, contents, notes};
  return true;
}

const char *ckpt_record_measure(const unsigned char *start, size_t *bytes) {
  if (memcmp(start, magic, sizeof magic) != 0) return "it is not a checkpoint";
  const uint64_t length = ckpt_record_get_word(start + WORD_PREAMBLE_BYTES * RECORD_WORD_BYTES);
  if (length < PREAMBLE_START_BYTES + RECORD_WORD_BYTES || length > PREAMBLE_LIMIT)
    return "its header has an impossible length";
  *bytes = (size_t)length;
  return NULL;
}

// Returns what follows the text, or NULL if it does not end in time.
static const unsigned char *skip_text(const unsigned char *text, const unsigned char *end) {
  const unsigned char *null = text ? memchr(text, 0, (size_t)(end - text)) : NULL;
  return null ? null + 1 : NULL;
}

static bool table_is_sound(Contents contents) {
  const unsigned char *next = contents.table, *end = next + contents.table_bytes;
  while (next && end - next > RECORD_WORD_BYTES) next = skip_text(next + RECORD_WORD_BYTES, end);
  return next == end;
}

bool ckpt_record_is_readable(const Header *header) {
  return header->words[WORD_VERSION] >= 1 && header->words[WORD_VERSION] <= RECORD_VERSION;
}

const char *ckpt_record_parse(Preamble *preamble) {
  const unsigned char *data = preamble->data, *end = data + preamble->bytes - RECORD_WORD_BYTES;
  const size_t bytes = (size_t)(end - data);
  int64_t *words = preamble->header.words;
  if (XXH3_64bits(data, bytes) != ckpt_record_get_word(end))
    return "its header's checksum does not match";
  for (size_t i = 0; i < HEADER_WORDS && i < bytes / RECORD_WORD_BYTES; i++)
    words[i] = (int64_t)ckpt_record_get_word(data + i * RECORD_WORD_BYTES);
  if (!ckpt_record_is_readable(&preamble->header)) return NULL;

  if (bytes < sizeof(Header) || (uint64_t)words[WORD_TABLE_BYTES] > bytes - sizeof(Header))
    return "its header is malformed";
  preamble->contents = (Contents){data + sizeof(Header), (size_t)words[WORD_TABLE_BYTES],
                                  (size_t)words[WORD_PAYLOAD_BYTES]};
  const unsigned char *fingerprint = data + sizeof(Header) + words[WORD_TABLE_BYTES];
  const unsigned char *arithmetic = skip_text(fingerprint, end);
  if (!skip_text(arithmetic, end) || !table_is_sound(preamble->contents))
    return "its header is malformed";
  preamble->notes = (Notes){(const char *)fingerprint, (const char *)arithmetic};
  return NULL;
}

int ckpt_record_list_regions(Contents contents, char *payload, ckpt_region *regions) {
  int count = 0;
  size_t used = 0;
  for (size_t offset = 0; offset < contents.table_bytes; count++) {
    const uint64_t bytes = ckpt_record_get_word(contents.table + offset);
    const char *name = (const char *)contents.table + offset + RECORD_WORD_BYTES;
    if (bytes > contents.payload_bytes - used) return -1;
    if (regions)
      regions[count] = (ckpt_region){.name = name, .data = payload + used, .bytes = bytes};
    used += bytes;
    offset += RECORD_WORD_BYTES + strlen(name) + 1;
  }
  return used == contents.payload_bytes ? count : -1;
}

// Returns the length of the table's entry at this offset; 0 at its end.
static size_t describe_region(Contents contents, size_t offset, char *text, size_t size) {
  if (offset == contents.table_bytes) {
    snprintf(text, size, "nothing more");
    return 0;
  }
  const char *name = (const char *)contents.table + offset + RECORD_WORD_BYTES;
  snprintf(text, size, "'%.80s' of %" PRIu64 " bytes", name,
           ckpt_record_get_word(contents.table + offset));
  return RECORD_WORD_BYTES + strlen(name) + 1;
}

bool ckpt_record_contents_differ(Contents found, Contents expected, char *text, size_t size) {
  for (size_t offset = 0;;) {
    char theirs[128], ours[128];
    const size_t bytes = describe_region(found, offset, theirs, sizeof theirs);
    if (bytes != describe_region(expected, offset, ours, sizeof ours) ||
        (bytes > 0 && memcmp(found.table + offset, expected.table + offset, bytes) != 0)) {
      snprintf(text, size, "it holds %s where this run has %s", theirs, ours);
      return true;
    }
    if (bytes == 0) break;
    offset += bytes;
  }
  snprintf(text, size, "its payload has another size");
  return found.payload_bytes != expected.payload_bytes;
}
