// The least that a case needs, for tests to change through overrides.
#ifndef NEKADJ_TESTS_LIB_SMALL_CASE_H
#define NEKADJ_TESTS_LIB_SMALL_CASE_H

#include <string.h>

#include "lib/case/settings.h"

static const char SMALL_CASE[] = "[GENERAL]\ndt = 0.01\nnumSteps = 20\n"
                                 "[MESH]\nelements = 4, 2\n"
                                 "[VELOCITY]\nviscosity = -100\n";

// The overrides end with NULL.
static inline bool parse_settings(const char *path, const char *text, const char *const *overrides,
                                  Settings **settings, Error *error) {
  int count = 0;
  while (overrides[count]) count++;
  CaseFile *file = NULL;
  return case_file_parse(path, text, strlen(text), count, overrides, &file, error) &&
         settings_create(&file, settings, error);
}

#endif
