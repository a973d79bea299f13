// Finding a sheet's header, and columns in it.
#include "io/tables/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "io/tables/numeral.h"
#include "io/text/text.h"

enum { LONGEST_TITLE = 1000 }; // in lines

// A "sep=" line is one more line of the title, since the header tells the separator.
static const char SEPARATORS[] = ",;\t|";

bool sheet_refuse(const Sheet *sheet, long line, Error *error, const char *format, ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  return error_set(error, ERROR_INPUT, "%s:%ld: %s", sheet->path, line, cause);
}

static bool has_number(const Cells *cells) {
  for (int i = 0; i < cells->count; i++)
    if (numeral_starts(cells->texts[i])) return true;
  return false;
}

// Tries each separator on the row at the cursor. If one makes it a header, it is the sheet's.
static bool try_header(Sheet *sheet, Cells *headings, Cursor cursor, SheetHeader header,
                       Error *error) {
  for (const char *separator = SEPARATORS; *separator; separator++) {
    Cursor after = cursor;
    if (!cells_split(&sheet->row, &after, *separator, 0, error)) return false;
    if (!header.accepts(sheet->row.count, sheet->row.texts)) continue;
    const Cells spare = *headings;
    *headings = sheet->row;
    sheet->row = spare;
    sheet->header_line = cursor.line;
    sheet->column_count = headings->count;
    sheet->headings = headings->texts;
    sheet->separator = *separator;
    sheet->body = after;
    break;
  }
  return true;
}

bool sheet_open(Sheet *sheet, Pool *pool, const char *path, const char *data, size_t size,
                SheetHeader header, Error *error) {
  *sheet = (Sheet){.path = path};
  Cells headings;
  if (!cells_init(&headings, pool, size, error) || !cells_init(&sheet->row, pool, size, error))
    return false;
  Cursor cursor = {data + text_mark_length(data, size), data + size, 1};
  long first_line = 0;
  // A title may name the columns too, so the header is the last such row before the numbers.
  while (cursor.next < cursor.end && cursor.line <= LONGEST_TITLE) {
    if (sheet->separator) {
      Cursor after = cursor;
      if (!cells_split(&sheet->row, &after, sheet->separator, sheet->column_count, error))
        return false;
      if (has_number(&sheet->row)) break;
    }
    if (!try_header(sheet, &headings, cursor, header, error)) return false;
    if (!first_line && sheet->row.filled > 0) first_line = cursor.line;
    if (sheet->header_line == cursor.line)
      cursor = sheet->body;
    else
      cursor_pass_line(&cursor);
  }
  if (sheet->separator) return true;
  if (!first_line) return error_set(error, ERROR_INPUT, "%s is empty", path);
  if (memchr(data, '\0', size))
    return error_set(error, ERROR_INPUT, "%s: not a text file; if it is UTF-16, save it as UTF-8",
                     path);
  return sheet_refuse(sheet, first_line, error,
                      "expected the columns %s, here or below, separated by commas, semicolons or "
                      "tabs",
                      header.columns);
}

// How a heading fits a name: "time step", "Time (s)" and "time".
typedef enum { FIT_NONE, FIT_WITH_WORDS, FIT_WITH_UNIT, FIT_EXACT } Fit;

static Fit measure_fit(const char *heading, const char *name) {
  if (text_equal(heading, name)) return FIT_EXACT;
  heading += strspn(heading, "#% "); // as NumPy and MATLAB start a header
  for (const char *letter = name; *letter; letter++) {
    if (*letter == '_') continue;
    if (letter > name) heading += strspn(heading, " _-.");
    if (!text_equal_start(heading++, letter, 1)) return FIT_NONE;
  }
  const char *rest = heading + strspn(heading, " \t\n");
  if (!*rest || *rest == '(' || *rest == '[') return FIT_WITH_UNIT;
  return rest > heading ? FIT_WITH_WORDS : FIT_NONE;
}

bool sheet_heading_has(const char *heading, const char *name) {
  return measure_fit(heading, name) != FIT_NONE;
}

void sheet_try_column(const Sheet *sheet, int column, const char *name, ColumnMatch *match) {
  const Fit fit = measure_fit(sheet->headings[column], name);
  if (fit == FIT_NONE) return;
  const Fit held = match->found ? measure_fit(sheet->headings[match->column], name) : FIT_NONE;
  // "u (rms)" after "u m/s" is no better than it, so only the bare name displaces another.
  if (held == FIT_NONE || (fit == FIT_EXACT && held != FIT_EXACT))
    *match = (ColumnMatch){.found = true, .column = column};
  else if (fit >= held && !match->rival)
    match->rival = column;
}

bool sheet_matched_column(const Sheet *sheet, ColumnMatch match, const char *name, int *column,
                          Error *error) {
  *column = match.found ? match.column : -1;
  if (!match.rival) return true;
  const char *first = sheet->headings[match.column], *second = sheet->headings[match.rival];
  return sheet_refuse(sheet, sheet->header_line, error,
                      "columns %d and %d, '%.*s' and '%.*s', could both be %s; rename one",
                      match.column + 1, match.rival + 1, text_excerpt(first), first,
                      text_excerpt(second), second, name);
}
