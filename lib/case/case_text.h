// A case as it was run, in memory, for those who parse it again.
#ifndef NEKADJ_LIB_CASE_CASE_TEXT_H
#define NEKADJ_LIB_CASE_CASE_TEXT_H

#include "io/case/case_file.h"

// Not collective. What case_file_print gives, for the caller to free; NULL if there is no memory.
char *case_text(const CaseFile *file);

#endif
