// The format of the checkpoint files that disk.h writes. A record holds some of one rank's regions
// at one step:
//
//   preamble (header, region table, notes, their checksum), payload, checksum of all that.
//
// It is made of little-endian 64-bit words and plain bytes, and says how long it is, so that
// records can follow each other in a file. docs/internals/checkpoint-format.md describes each word.
#ifndef CKPT_RECORD_H
#define CKPT_RECORD_H

#include "storage/regions.h"

enum { RECORD_VERSION = 2, RECORD_WORD_BYTES = 8, PREAMBLE_LIMIT = 1 << 26 };

typedef enum {
  RECORD_STATE = 1,
  RECORD_FINAL = 2,
  RECORD_ADJOINT = 3,
  RECORD_TAPE = 4,
  RECORD_KINDS,
} RecordKind;

// Every version starts with the first three, and ends its preamble with a checksum.
typedef enum {
  WORD_MAGIC,
  WORD_VERSION,
  WORD_PREAMBLE_BYTES,
  WORD_KIND,
  WORD_STEP,
  WORD_RUN,
  WORD_RANK,
  WORD_RANKS,
  WORD_TABLE_BYTES,
  WORD_PAYLOAD_BYTES,
  WORD_ENCODING,
  WORD_PLANNED_STEPS,
  WORD_STEPS_TAKEN,
  WORD_PREVIOUS,
  WORD_ORIGIN_HASH,
  WORD_INEXACT,
  WORD_CHECK_STATE,
  WORD_CHECK_HASH,
  WORD_CHECK_NORM,
  HEADER_WORDS,
} HeaderWord;

enum { PREAMBLE_START_BYTES = WORD_KIND * RECORD_WORD_BYTES };

typedef struct {
  int64_t words[HEADER_WORDS];
} Header;

// Names one of a rank's files. A file of the tape has the step of its first entry.
typedef struct {
  RecordKind kind;
  int64_t step;
} Key;

static inline bool ckpt_keys_are_same(Key a, Key b) {
  return a.kind == b.kind && a.step == b.step;
}

// What a record of one kind holds.
typedef struct {
  const unsigned char *table;
  size_t table_bytes, payload_bytes;
} Contents;

typedef struct {
  const char *fingerprint, *arithmetic;
} Notes;

typedef struct {
  unsigned char *data; // the owner frees it; the members below point into it
  size_t bytes;
  Header header;
  Contents contents;
  Notes notes;
} Preamble;

// Lists the regions that a record of this kind holds. The caller frees the table.
bool ckpt_record_list_contents(const Regions *regions, RecordKind kind, Contents *contents,
                               Failure *failure);

// Returns the size of the preamble that these would have.
size_t ckpt_record_preamble_bytes(Contents contents, Notes notes);

// Builds a preamble, and fills in the header's words that tell the format and the sizes.
bool ckpt_record_compose(Header header, Contents contents, Notes notes, Preamble *preamble,
                         Failure *failure);

// Reads a preamble's length from its first PREAMBLE_START_BYTES. Returns why they cannot start one,
// or NULL.
const char *ckpt_record_measure(const unsigned char *start, size_t *bytes);

// Tells whether a header is of this version or an earlier one.
bool ckpt_record_is_readable(const Header *header);

// Fills in a preamble from its `data` and `bytes`; for a later version, only the header's first
// words. Returns why they are no preamble, or NULL.
const char *ckpt_record_parse(Preamble *preamble);

// Tells whether two lists of regions differ; if so, `text` says how.
bool ckpt_record_contents_differ(Contents found, Contents expected, char *text, size_t size);

// Describes the regions of a payload in `regions`, unless that is NULL, and returns their number;
// or -1 if their sizes are not the payload's.
int ckpt_record_list_regions(Contents contents, char *payload, ckpt_region *regions);

// These two write and read a little-endian word.
void ckpt_record_put_word(unsigned char *bytes, uint64_t word);
uint64_t ckpt_record_get_word(const unsigned char *bytes);

#endif
