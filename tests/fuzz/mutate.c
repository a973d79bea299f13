// mutate_READER ROUNDS SEED_FILE...
// Every seed must be read. Then each is cut short and damaged, in the same ways on every run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

enum { LARGEST = 1 << 16, LONGEST_RUN = 24 };

static const char *const WORDS[] = {
    "0",     "-1", "1e308", "nan", "2147483647", "99999999999999999999",
    "(",     ")",  ",",     "\"",  "\\\n",       "\n",
    "file(", ":/", "=",     "[",   " time=",     "\xFF\xFF\xFF\x7F"};
static const double NUMBERS[] = {0, -1, 1, 2, 7, 0.5, 1e9, 1e300};

typedef struct {
  char data[LARGEST];
  size_t size;
} Text;

static size_t random_below(uint64_t *state, size_t limit) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return limit ? (size_t)(*state >> 33) % limit : 0;
}

// Replaces up to `removed` bytes.
static void splice(Text *text, size_t at, size_t removed, const void *added, size_t length) {
  if (removed > text->size - at) removed = text->size - at;
  if (text->size - removed + length > LARGEST) return;
  memmove(text->data + at + length, text->data + at + removed, text->size - at - removed);
  memcpy(text->data + at, added, length);
  text->size = text->size - removed + length;
}

static void damage(Text *text, const Text *seed, uint64_t *state) {
  const size_t at = random_below(state, text->size), run = random_below(state, LONGEST_RUN);
  const char *word = WORDS[random_below(state, sizeof WORDS / sizeof *WORDS)];
  switch (random_below(state, 7)) {
  case 0:
    text->data[at] = (char)(text->data[at] ^ 1 << random_below(state, 8));
    break;
  case 1:
    text->data[at] = (char)('0' + random_below(state, 10));
    break;
  case 2:
    splice(text, at, run, "", 0);
    break;
  case 3:
    splice(text, at, run % 2, word, strlen(word));
    break;
  case 4:
    splice(text, at / 4 * 4, 8, &NUMBERS[run % (sizeof NUMBERS / sizeof *NUMBERS)], 8);
    break;
  case 5:
    splice(text, at, run, seed->data + random_below(state, seed->size - run), run);
    break;
  default:
    splice(text, at, 0, seed->data + random_below(state, seed->size - run), run);
  }
}

// From a block of exactly that size, so that a sanitizer sees a read past its end.
static void feed(const char *data, size_t size) {
  uint8_t *copy = malloc(size + !size);
  if (!copy) abort();
  LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
  free(copy);
}

static bool try_seed(const char *path, long rounds) {
  Text seed;
  Error error = {.message = "it is missing, too short or too long"};
  FILE *stream = fopen(path, "rb");
  seed.size = stream ? fread(seed.data, 1, LARGEST, stream) : 0;
  if (stream) fclose(stream);
  if (seed.size <= LONGEST_RUN || seed.size == LARGEST ||
      !target_read(seed.data, seed.size, &error)) {
    fprintf(stderr, "%s: %s\n", path, error.message);
    return false;
  }
  uint64_t state = 1;
  for (long round = 0; round < rounds; round++) {
    Text text = seed;
    for (size_t left = 1 + random_below(&state, 3); left > 0; left--) damage(&text, &seed, &state);
    feed(text.data, round % 8 ? text.size : random_below(&state, text.size));
  }
  return true;
}

int main(int count, char **arguments) {
  LLVMFuzzerInitialize(&count, &arguments);
  bool passed = count > 2;
  for (int i = 2; i < count; i++) passed &= try_seed(arguments[i], strtol(arguments[1], NULL, 10));
  if (TARGET_USES_MPI) MPI_Finalize();
  return !passed;
}
