// The rows of a CSV text, split into cells by libcsv for sheet.h. Lines end with LF, CR LF or CR.
// Nothing here is collective.
#ifndef NEKADJ_IO_TABLES_CELLS_H
#define NEKADJ_IO_TABLES_CELLS_H

#include "base/pool.h"

// A place between lines.
typedef struct {
  const char *next, *end; // what is left of the text
  long line;              // the number of the line that starts there
} Cursor;

// One row. The next split overwrites it.
typedef struct {
  Pool *pool;
  long line; // where it starts
  int count;
  int filled;    // the count without the empty cells at its end
  char **texts;  // without their quotes and the blanks around them
  bool unclosed; // a quote was still open at the end of the text

  int64_t capacity;
  char *store, *unused;
  bool ended;
} Cells;

// Takes room from the pool for any row of a text of `size` bytes.
bool cells_init(Cells *cells, Pool *pool, size_t size, Error *error);

// Splits the row at the cursor, and moves past it. `width` is the number of cells that a row should
// have, or zero for any. Where a line has that many only if its quotes protect nothing, as with
// ditto marks, they are text. Fails only for want of memory.
bool cells_split(Cells *cells, Cursor *cursor, char separator, int width, Error *error);

// Moves past a line, and returns its length without its end.
size_t cursor_pass_line(Cursor *cursor);

#endif
