// Going through the names in a folder.
#ifndef NEKADJ_APP_RESULTS_LISTING_H
#define NEKADJ_APP_RESULTS_LISTING_H

#include "base/error.h"

typedef bool (*Visitor)(const char *folder, const char *name, void *context, Error *error);

// Not collective. Visits in alphabetical order, until the visitor fails. The names are listed
// first, so the visitor may change the folder. One that is missing has none.
bool listing_visit(const char *folder, Visitor visitor, void *context, Error *error);

#endif
