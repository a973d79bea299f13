// The "did you mean" of messages about unknown keys, keywords and names. It finds the candidate
// that is nearest to a word by the Damerau-Levenshtein edit distance.
#ifndef NEKADJ_IO_TEXT_SPELLING_H
#define NEKADJ_IO_TEXT_SPELLING_H

// Start with {.word = word}.
typedef struct {
  const char *word;
  int distance;   // of the best candidate, in edits
  char hint[128]; // "; did you mean 'best'?", or empty while no candidate is near
} Spelling;

// Makes the candidate the hint, if it is near the word and nearer than those before it.
void spelling_consider(Spelling *spelling, const char *candidate);

#endif
