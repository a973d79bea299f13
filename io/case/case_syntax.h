// The INI syntax of a case file: sections, keys, comments, quotes and continued lines. It knows
// nothing of what the keys mean, and hands each line to its caller, case_read.c.
#ifndef NEKADJ_IO_CASE_CASE_SYNTAX_H
#define NEKADJ_IO_CASE_CASE_SYNTAX_H

#include <stdio.h>

#include "base/error.h"

// The texts last until the handler returns.
typedef struct {
  int number; // from 1; of the first line, where lines are continued
  const char *section;
  const char *key; // NULL for a section's header
  const char *value;
} CaseLine;

typedef bool (*CaseLineHandler)(void *context, const CaseLine *line, Error *error);

// Calls the handler for each header and key. Any error's message starts with "NAME:LINE: ".
bool case_syntax_parse(const char *name, const char *text, size_t size, CaseLineHandler handler,
                       void *context, Error *error);

// Prints a value, in quotes if it needs them to be read back.
void case_syntax_print_value(const char *value, FILE *stream);

#endif
