// The reader of one number in a cell of a table, with either decimal mark and with separators of
// thousands. sheet.h calls it for each cell. Nothing here is collective.
#ifndef NEKADJ_IO_TABLES_NUMERAL_H
#define NEKADJ_IO_TABLES_NUMERAL_H

#include <stdbool.h>

typedef struct {
  double value;  // NaN for an empty cell, or a word such as NA
  char mark;     // the decimal mark, '.' or ','; or zero
  bool doubtful; // the mark could also separate thousands, as in 1,234
} Numeral;

// Reads a cell, and returns whether it is a finite number or a missing one. Blanks may separate
// thousands; points or commas may do so only if the other mark follows.
bool numeral_read(const char *text, Numeral *numeral);

// Tells whether the text starts as a number does.
bool numeral_starts(const char *text);

#endif
