// The state of a search in its output folder: beside the results while it is unfinished, and then
// on a shelf, from which wider limits take it again. Nothing here is collective.
#ifndef NEKADJ_APP_RESUME_SEARCH_FILES_H
#define NEKADJ_APP_RESUME_SEARCH_FILES_H

#include "base/error.h"

#define SEARCH_STATE "optimizer.state"
#define SEARCH_TABLE "iterations.csv"

// Fails, and names it, if the folder has the state of an unfinished search.
bool search_files_absent(const char *folder, Error *error);

// Removes the state of an unfinished search, and that on the shelf.
bool search_files_remove(const char *folder, Error *error);
bool search_files_clear_shelf(const char *folder, Error *error);

// Moves the state of an unfinished search, if there is one.
bool search_files_move(const char *from, const char *to, Error *error);

// Once the folder's result is whole. A state goes on the shelf if its search could go further, and
// is removed otherwise.
bool search_files_shelve(const char *folder, Error *error);

// Gives another folder the shelved state and a copy of the table, if there is such a state.
bool search_files_reopen(const char *from, const char *to, Error *error);

#endif
