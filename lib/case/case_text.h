// A case as it was run, as a text in memory. The writers of optimum.par and of a run's identity
// parse it again.
#ifndef NEKADJ_LIB_CASE_CASE_TEXT_H
#define NEKADJ_LIB_CASE_CASE_TEXT_H

#include "io/case/case_file.h"

// Returns what case_file_print would print, for the caller to free, or NULL if there is no memory.
// Not collective.
char *case_text(const CaseFile *file);

#endif
