// The part of a run's identity that comes from its case file: the keys that can alter its result.
// Nothing here is collective.
#ifndef NEKADJ_APP_IDENTITY_IDENTITY_CASE_H
#define NEKADJ_APP_IDENTITY_IDENTITY_CASE_H

#include <jansson.h>

#include "io/case/case_file.h"

// Returns {"given": {"SECTION.key": text, ...}, "defaults": {...}}, or NULL if there is no memory.
json_t *identity_of_case(const CaseFile *file);

// A text is NULL where the key is absent.
typedef void (*KeyChange)(void *context, const char *name, const char *was, const char *is);

// Reports each key that differs. It skips a default that only one side has, since releases add
// them, and also the limits of a search and the sections of other commands. The tolerance that a
// `finished` result was found to is no such limit.
void identity_compare_cases(const json_t *stored, const json_t *now, const char *command,
                            bool finished, KeyChange report, void *context);

#endif
