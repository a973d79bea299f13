// The reader of a CSV table as people, loggers and spreadsheets save it: with any usual separator
// and decimal mark, a title above its header, units below it, and anything in the columns that are
// not asked for. history_read.h and series_read.h are its clients, and docs/reference/tables.md has
// the forms. Nothing here is collective.
#ifndef NEKADJ_IO_TABLES_SHEET_H
#define NEKADJ_IO_TABLES_SHEET_H

#include "io/tables/cells.h"

typedef struct {
  const char *path;
  long header_line;
  int column_count;
  char **headings;

  char separator;
  Cursor body; // the lines below the header
  Cells row;
} Sheet;

// How a reader knows its header.
typedef struct {
  bool (*accepts)(int count, char *const *headings);
  const char *columns; // as a message lists them
} SheetHeader;

// The search for the column of a name. A zeroed one has seen none.
typedef struct {
  bool found;
  int column;
  int rival; // a later column that fits as well, or zero
} ColumnMatch;

typedef struct {
  int64_t row_count;
  double *values; // [row][column asked for]; NaN where a cell is missing
  long *lines;    // [row]
} SheetNumbers;

// Finds the header, and with it the separator. The sheet lives in the pool and points to the data.
bool sheet_open(Sheet *sheet, Pool *pool, const char *path, const char *data, size_t size,
                SheetHeader header, Error *error);

// Tells whether a heading spells a name, as "Probe1 U (m/s)" spells "probe1_u".
bool sheet_heading_has(const char *heading, const char *name);

// Makes a column the match if its heading fits the name best so far. Try the columns from left to
// right.
void sheet_try_column(const Sheet *sheet, int column, const char *name, ColumnMatch *match);

// Gives the column that matched, or -1 for none. Refuses two that fit equally well.
bool sheet_matched_column(const Sheet *sheet, ColumnMatch match, const char *name, int *column,
                          Error *error);

// Reads some columns, of which -1 is missing throughout. The values go into `pool`; the lines live
// with the sheet.
bool sheet_read(Sheet *sheet, int count, const int *columns, Pool *pool, SheetNumbers *numbers,
                Error *error);

// Sets an ERROR_INPUT, "PATH:LINE: cause", and returns false.
bool sheet_refuse(const Sheet *sheet, long line, Error *error, const char *format, ...)
    PRINTF_LIKE(4);

#endif
