// What `optimize` shows of each iteration: a row of iterations.csv, and a line on the screen.
// Everything here is collective.
#ifndef NEKADJ_APP_COMMANDS_ITERATIONS_H
#define NEKADJ_APP_COMMANDS_ITERATIONS_H

#include "adjoint/optimize/search.h"
#include "app/commands/run.h"

// Opens the table, and keeps the rows of an earlier one up to the iteration `last`. Only rank 0
// gets a table, which table_close ends.
bool iterations_open(const Run *run, int64_t last, Table **table, Error *error);

// Adds a row and a line for the search's best controls, and leaves those in the design.
bool iterations_add(const Run *run, Search *search, Table *table, Error *error);

// Adds `optimize` to the summary. The design has the best controls.
void iterations_summarize(Run *run, const Search *search, const char *stop);

#endif
