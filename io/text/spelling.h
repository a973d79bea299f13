// The search for what a misspelled word was meant to be.
#ifndef NEKADJ_IO_TEXT_SPELLING_H
#define NEKADJ_IO_TEXT_SPELLING_H

// Start with {.word = word}.
typedef struct {
  const char *word;
  int distance;   // of the best candidate, in edits
  char hint[128]; // "; did you mean 'best'?", or empty while no candidate is near
} Spelling;

void spelling_consider(Spelling *spelling, const char *candidate);

#endif
