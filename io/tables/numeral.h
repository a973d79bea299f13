// A number as a cell of a table spells it. Not collective.
#ifndef NEKADJ_IO_TABLES_NUMERAL_H
#define NEKADJ_IO_TABLES_NUMERAL_H

#include <stdbool.h>

typedef struct {
  double value;  // NaN for an empty cell, or a word such as NA
  char mark;     // the decimal mark, '.' or ','; or zero
  bool doubtful; // the mark could also separate thousands, as in 1,234
} Numeral;

// Returns whether the text is a finite number, or says that there is none. Thousands may be
// separated by blanks; by points or commas only if the other mark follows.
bool numeral_read(const char *text, Numeral *numeral);

// Whether the text starts as a number does.
bool numeral_starts(const char *text);

#endif
