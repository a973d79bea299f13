// The files that nekadj-report writes in an output folder. A run removes them when it replaces the
// results that they show.
#ifndef NEKADJ_APP_RESULTS_REPORT_FILES_H
#define NEKADJ_APP_RESULTS_REPORT_FILES_H

#include "base/error.h"

// Removes the page and its figures, if there are any, and nobody else's. Not collective.
bool report_files_remove(const char *folder, Error *error);

#endif
