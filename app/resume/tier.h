// A run's checkpoint files in one tier, known by the names of docs/checkpoint-format.md.
#ifndef NEKADJ_APP_RESUME_TIER_H
#define NEKADJ_APP_RESUME_TIER_H

#include <stdbool.h>

// Not collective. Whether the tier's old place has a file of the named run that its new place
// lacks. A place is empty for none, and one that cannot be read has nothing to leave behind.
bool tier_leaves_files(const char *run_name, const char *was, const char *is);

#endif
