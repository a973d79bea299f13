// The writer of a CSV file that grows a row at a time, such as history.csv, and that a user can
// follow while it does. Nothing here is collective: one rank keeps a table.
#ifndef NEKADJ_IO_TABLES_TABLE_H
#define NEKADJ_IO_TABLES_TABLE_H

#include "base/error.h"

// The format of a real: 17 digits read back to the same bits.
#define TABLE_REAL "%.17g"

typedef struct Table Table;

// Sees the rows of an old table in order, and says whether each stays.
typedef struct {
  bool (*keep)(void *context, const char *row);
  void *context;
} TableFilter;

// Starts a file, over any old one, with its header line.
bool table_create(const char *path, const char *header, Table **table, Error *error);

// Continues a file, from its first row that is cut short or that the filter does not keep. A file
// that is missing, or has another header, starts anew.
bool table_continue(const char *path, const char *header, TableFilter filter, Table **table,
                    Error *error);

// Adds a row and its newline. Rows for which the disk has no room wait in memory until it has.
void table_row(Table *table, const char *format, ...) PRINTF_LIKE(2);

// Makes the rows so far outlive a crash, if the disk has room. The table may be NULL.
void table_sync(Table *table);

// Syncs, closes and frees the table, which may be NULL. Fails if a row is not in the file.
bool table_close(Table **table, Error *error);

#endif
