// Nek5000's boundary codes, such as W and SYM, and the keys that give them to boundary IDs.
// The readers of the boundaries turn them into conditions. Nothing here is collective.
#ifndef NEKADJ_LIB_CASE_BOUNDARIES_BOUNDARY_CODES_H
#define NEKADJ_LIB_CASE_BOUNDARIES_BOUNDARY_CODES_H

#include "io/case/case_file.h"
#include "sem/mesh/input/input_mesh.h"
#include "sem/stepping/problem.h"

// Gives each label its own code, or that of its ID in boundaryTypeMap. Leaves the others NULL.
bool boundary_codes_read(CaseFile *file, const Label *labels, int count, const char **codes,
                         Error *error);

// Gives each label the code of its ID in a scalar's boundaryTypeMap. Leaves the others NULL.
bool boundary_codes_read_scalar(CaseFile *file, const char *section, const char *boundary_section,
                                const Label *labels, int count, const char **codes, Error *error);

// Gives the velocity's condition that a code stands for, and returns true, if that condition needs
// no values. The code may be NULL.
bool boundary_code_condition(const char *code, BoundaryKind *kind);

// Tells whether two codes differ. Letter case counts only where it changes the condition, as
// between O and o.
bool boundary_codes_differ(const char *a, const char *b);

#endif
