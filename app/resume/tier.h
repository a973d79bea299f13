// A look at a run's checkpoint files in one tier, by the names of
// docs/internals/checkpoint-format.md. With it folder.h notices a resume that has changed
// `directory` or `archive` and would leave files behind.
#ifndef NEKADJ_APP_RESUME_TIER_H
#define NEKADJ_APP_RESUME_TIER_H

#include <stdbool.h>

// Tells whether the tier's old place has a file of the named run that its new place lacks. An empty
// path is no place, and a place that cannot be read has no files. Not collective.
bool tier_leaves_files(const char *run_name, const char *was, const char *is);

#endif
