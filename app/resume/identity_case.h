// The keys of a case that can alter its result. Nothing here is collective.
#ifndef NEKADJ_APP_RESUME_IDENTITY_CASE_H
#define NEKADJ_APP_RESUME_IDENTITY_CASE_H

#include <jansson.h>

#include "io/case/case_file.h"

// {"given": {"SECTION.key": text, ...}, "defaults": {...}}; NULL if there is no memory.
json_t *identity_of_case(const CaseFile *file);

// A text is NULL where the key is absent.
typedef void (*KeyChange)(void *context, const char *name, const char *was, const char *is);

// Reports each key that differs. A default that only one side has is no difference: releases add
// them. Nor are the limits of a search, or the section of another command than this.
void identity_compare_cases(const json_t *stored, const json_t *now, const char *command,
                            KeyChange report, void *context);

#endif
