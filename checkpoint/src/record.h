// The layout of a record, which holds one set of one rank's regions at one step:
//
//   header, region table, notes, payload, checksum of all that.
//
// It is made of little-endian 64-bit words and plain bytes, and says how long it is, so that
// records can follow each other in a file. docs/checkpointing.md describes each word.
#ifndef CKPT_RECORD_H
#define CKPT_RECORD_H

#include "regions.h"

enum { RECORD_VERSION = 1, RECORD_SNAPSHOT = 1, RECORD_WORD_BYTES = 8 };

typedef enum {
  WORD_MAGIC,
  WORD_VERSION,
  WORD_KIND,
  WORD_RUN,
  WORD_RANK,
  WORD_RANKS,
  WORD_STEP,
  WORD_FINGERPRINT,
  WORD_ENCODING,
  WORD_TABLE_BYTES,
  WORD_NOTES_BYTES,
  WORD_STORED_BYTES,
  WORD_PAYLOAD_BYTES,
  HEADER_WORDS,
} HeaderWord;

// Whose records these are.
typedef struct {
  int64_t run; // the same on every rank, and different for every run
  int rank, ranks;
} Author;

// What precedes the payload.
typedef struct {
  unsigned char *data;
  size_t bytes;
} Preamble;

// The caller frees preamble->data.
bool ckpt_record_preamble(Author author, const Regions *regions, int64_t step, Preamble *preamble,
                          Failure *failure);

// How `found`, which is as long as the expected preamble, differs from it; NULL if it does not.
const char *ckpt_record_difference(const Preamble *expected, const unsigned char *found);

void ckpt_record_put_word(unsigned char *bytes, uint64_t word);
uint64_t ckpt_record_get_word(const unsigned char *bytes);

#endif
