// A walk through the names in a folder, for the code that finds a run's results and checkpoints.
#ifndef NEKADJ_APP_RESULTS_LISTING_H
#define NEKADJ_APP_RESULTS_LISTING_H

#include "base/error.h"

typedef bool (*Visitor)(const char *folder, const char *name, void *context, Error *error);

// Calls the visitor for each name in alphabetical order, until it fails. The names are listed
// first, so the visitor may change the folder. A missing folder has none. Not collective.
bool listing_visit(const char *folder, Visitor visitor, void *context, Error *error);

#endif
