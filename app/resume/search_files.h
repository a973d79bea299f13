// The places of optimizer.state and search.state in an output folder. While a search is unfinished,
// its state lies beside the results. Then search.state is removed, and optimizer.state is
// shelved: it moves to the subfolder resume/, where a resume with wider limits can take it up
// again. Nothing here is collective.
#ifndef NEKADJ_APP_RESUME_SEARCH_FILES_H
#define NEKADJ_APP_RESUME_SEARCH_FILES_H

#include "base/error.h"

#define OPTIMIZER_STATE "optimizer.state"
#define OPTIMIZER_TABLE "iterations.csv"
#define SEARCH_STATE "search.state"

// Tells whether the folder has the search.state of an unfinished command.
bool search_files_have_state(const char *folder);

// Fails, and names it, if the folder has the state of an unfinished search.
bool search_files_absent(const char *folder, Error *error);

// Removes the state of an unfinished search, and the shelved one.
bool search_files_remove(const char *folder, Error *error);

// Removes only the shelved state.
bool search_files_clear_shelf(const char *folder, Error *error);

// Moves the optimizer's state, if there is one, and removes search.state.
bool search_files_move(const char *from, const char *to, Error *error);

// Shelves the state if its search could go further, and otherwise removes it. Call it once the
// folder's result is whole.
bool search_files_shelve(const char *folder, Error *error);

// Gives another folder the shelved state and a copy of the table, if there is such a state.
bool search_files_reopen(const char *from, const char *to, Error *error);

#endif
