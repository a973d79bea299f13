#include "record.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char magic[RECORD_WORD_BYTES] = {'N', 'E', 'K', 'A', 'D', 'J', 'C', 'K'};

void ckpt_record_put_word(unsigned char *bytes, uint64_t word) {
  for (int i = 0; i < RECORD_WORD_BYTES; i++) bytes[i] = (unsigned char)(word >> 8 * i);
}

uint64_t ckpt_record_get_word(const unsigned char *bytes) {
  uint64_t word = 0;
  for (int i = 0; i < RECORD_WORD_BYTES; i++) word |= (uint64_t)bytes[i] << 8 * i;
  return word;
}

// Writes the region table, unless `table` is NULL, and returns its length.
static size_t put_table(const Regions *regions, RegionSet set, unsigned char *table) {
  size_t used = 0;
  for (int i = 0; i < regions->count; i++) {
    const ckpt_region *region = &regions->items[i];
    if (!ckpt_region_in_set(region, set)) continue;
    const size_t name_bytes = strlen(region->name) + 1;
    if (table) {
      ckpt_record_put_word(table + used, region->bytes);
      memcpy(table + used + RECORD_WORD_BYTES, region->name, name_bytes);
    }
    used += RECORD_WORD_BYTES + name_bytes;
  }
  return used;
}

bool ckpt_record_preamble(Author author, const Regions *regions, int64_t step, Preamble *preamble,
                          Failure *failure) {
  const size_t payload_bytes = ckpt_regions_bytes(regions, SET_SNAPSHOT);
  const uint64_t words[HEADER_WORDS] = {
      [WORD_MAGIC] = ckpt_record_get_word(magic),
      [WORD_VERSION] = RECORD_VERSION,
      [WORD_KIND] = RECORD_SNAPSHOT,
      [WORD_RUN] = (uint64_t)author.run,
      [WORD_RANK] = (uint64_t)author.rank,
      [WORD_RANKS] = (uint64_t)author.ranks,
      [WORD_STEP] = (uint64_t)step,
      [WORD_TABLE_BYTES] = put_table(regions, SET_SNAPSHOT, NULL),
      [WORD_STORED_BYTES] = payload_bytes,
      [WORD_PAYLOAD_BYTES] = payload_bytes,
  };
  preamble->bytes = sizeof words + words[WORD_TABLE_BYTES];
  preamble->data = malloc(preamble->bytes);
  if (!preamble->data) return ckpt_fail_memory(failure, (double)preamble->bytes, "a file's header");
  for (int i = 0; i < HEADER_WORDS; i++)
    ckpt_record_put_word(preamble->data + i * RECORD_WORD_BYTES, words[i]);
  put_table(regions, SET_SNAPSHOT, preamble->data + sizeof words);
  return true;
}

const char *ckpt_record_difference(const Preamble *expected, const unsigned char *found) {
  size_t same = 0;
  while (same < expected->bytes && expected->data[same] == found[same]) same++;
  if (same == expected->bytes) return NULL;
  switch (same / RECORD_WORD_BYTES) {
  case WORD_MAGIC:
    return "it is not a checkpoint";
  case WORD_VERSION:
    return "it has another format version";
  case WORD_RUN:
  case WORD_FINGERPRINT:
    return "it belongs to another run";
  case WORD_RANK:
  case WORD_RANKS:
    return "it belongs to another rank";
  case WORD_STEP:
    return "it holds another step";
  default:
    return "it describes other contents";
  }
}
