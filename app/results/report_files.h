// What nekadj-report has written in a folder, and new results would belie.
#ifndef NEKADJ_APP_RESULTS_REPORT_FILES_H
#define NEKADJ_APP_RESULTS_REPORT_FILES_H

#include "base/error.h"

// Not collective. Removes the page and its figures, if there are any, and nobody else's.
bool report_files_remove(const char *folder, Error *error);

#endif
