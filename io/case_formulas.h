// Keeps a case's parameters, and numbers that depend on them, up to date while some are changed.
// The case's vector functions follow by themselves. Nothing here is collective.
#ifndef NEKADJ_IO_CASE_FORMULAS_H
#define NEKADJ_IO_CASE_FORMULAS_H

#include "io/case_value.h"

typedef struct CaseFormulas CaseFormulas;

// The file outlives them. Call case_formulas_destroy whatever this returns.
bool case_formulas_create(CaseFile *file, CaseFormulas **created, Error *error);

void case_formulas_destroy(CaseFormulas **formulas);

// Evaluates a number into `target`, now and at each update.
bool case_formulas_follow(CaseFormulas *formulas, CaseValue value, double *target, Error *error);

// A parameter's index and its name as the case spells it; -1 if there is none.
int case_formulas_find(const CaseFormulas *formulas, const char *name, const char **spelling);

double case_formulas_value(const CaseFormulas *formulas, int parameter);

// From the next update on, this is added to what the parameter's formula gives.
void case_formulas_offset(CaseFormulas *formulas, int parameter, double offset);

bool case_formulas_update(CaseFormulas *formulas, Error *error);

// Whether a key (with NULL, any of the section) names the parameter, or one that depends on it.
bool case_formulas_reach(const CaseFormulas *formulas, int parameter, const char *section,
                         const char *key);

#endif
