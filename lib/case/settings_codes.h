// Nek5000's boundary codes, and the keys that give them to boundary IDs. Nothing is collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_CODES_H
#define NEKADJ_LIB_CASE_SETTINGS_CODES_H

#include "lib/case/settings_parts.h"

// Gives each label its own code, or that of its ID in boundaryTypeMap. Leaves the others NULL.
bool settings_read_codes(CaseFile *file, const Label *labels, int count, const char **codes,
                         Error *error);

// Whether a code, which may be NULL, stands for a condition that needs no more said; and which.
bool settings_code_condition(const char *code, BoundaryKind *kind);

// Whether two codes differ by more than a letter case that has no bearing on their conditions.
bool settings_codes_differ(const char *a, const char *b);

#endif
