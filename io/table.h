// A CSV file that grows a row at a time, and that a user can follow while it does. Nothing here is
// collective: one rank keeps a table.
#ifndef NEKADJ_IO_TABLE_H
#define NEKADJ_IO_TABLE_H

#include "base/error.h"

// The format of a real: 17 digits read back to the same bits.
#define TABLE_REAL "%.17g"

typedef struct Table Table;

// Starts a file, over any old one, with its header line.
bool table_create(const char *path, const char *header, Table **table, Error *error);

// Adds a row and its newline. A failure is kept for table_close, so that it need not stop a run.
void table_row(Table *table, const char *format, ...) PRINTF_LIKE(2);

// Closes and frees the table, which may be NULL, and reports the first write that failed.
bool table_close(Table **table, Error *error);

#endif
