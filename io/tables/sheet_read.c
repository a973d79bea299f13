// The rows below a sheet's header, and their numbers.
#include <math.h>
#include <string.h>

#include "io/tables/numeral.h"
#include "io/tables/sheet.h"
#include "io/text/text.h"

// The cell that tells best which decimal mark the table has.
typedef struct {
  Numeral numeral;
  long line;
  char text[64];
} Witness;

typedef struct {
  Sheet *sheet;
  int count;
  const int *columns;
  Cursor cursor;
  int first_width; // of the first row of numbers; zero before it
  Witness witness;
} Reader;

// The end of a Markdown code fence counts as a comment.
static bool is_blank_or_comment(const Sheet *sheet) {
  const Cells *row = &sheet->row;
  return row->filled == 0 || (row->count < sheet->column_count && strspn(row->texts[0], "#`") > 0);
}

// Whether none of the cells that are asked for starts as a number does.
static bool is_units(const Reader *reader) {
  const Cells *row = &reader->sheet->row;
  for (int i = 0; i < reader->count; i++) {
    const int column = reader->columns[i];
    if (column >= 0 && column < row->count && numeral_starts(row->texts[column])) return false;
  }
  return true;
}

// The header or the rows may end with separators that the others lack. Between commas, though, one
// row that is longer than the rest may have a decimal comma.
static bool check_width(Reader *reader, Error *error) {
  const Sheet *sheet = reader->sheet;
  const Cells *row = &sheet->row;
  if (!reader->first_width) reader->first_width = row->count;
  if (row->count == sheet->column_count) return true;
  bool fits = row->filled <= sheet->column_count &&
              (sheet->separator != ',' || row->count == reader->first_width);
  for (int column = row->count; fits && column < sheet->column_count; column++)
    fits = !sheet->headings[column][0];
  if (fits) return true;
  sheet_refuse(sheet, row->line, error, "expected %d cells, as the header has, not %d",
               sheet->column_count, row->count);
  if (row->count == 1) error_suffix(error, ": '%.*s'", text_excerpt(*row->texts), *row->texts);
  if (row->count > sheet->column_count && sheet->separator == ',')
    error_suffix(error, "; a cell with a comma, even a decimal one, needs quotes");
  return false;
}

// Splits the next row of numbers, if there is one.
static bool next_row(Reader *reader, bool *found, Error *error) {
  Sheet *sheet = reader->sheet;
  *found = false;
  while (!*found && reader->cursor.next < reader->cursor.end) {
    if (!cells_split(&sheet->row, &reader->cursor, sheet->separator, sheet->column_count, error))
      return false;
    if (sheet->row.unclosed)
      return sheet_refuse(sheet, sheet->row.line, error, "the quote in column %d is never closed",
                          sheet->row.count + 1);
    *found = !is_blank_or_comment(sheet) && (reader->first_width || !is_units(reader));
  }
  return !*found || check_width(reader, error);
}

static const char *name_mark(char mark) {
  return mark == ',' ? "comma" : "point";
}

static bool check_mark(Reader *reader, const char *text, Numeral numeral, Error *error) {
  Witness *witness = &reader->witness;
  const long line = reader->sheet->row.line;
  if (!numeral.mark) return true;
  if (witness->line && witness->numeral.mark != numeral.mark)
    return sheet_refuse(reader->sheet, line, error,
                        "'%.*s' has a %s, but '%s' on line %ld has a %s; write all numbers with "
                        "one decimal mark, and no separator of thousands",
                        text_excerpt(text), text, name_mark(numeral.mark), witness->text,
                        witness->line, name_mark(witness->numeral.mark));
  if (!witness->line || (witness->numeral.doubtful && !numeral.doubtful)) {
    *witness = (Witness){.numeral = numeral, .line = line};
    text_append(witness->text, sizeof witness->text, "%s", text);
  }
  return true;
}

// Where no number tells, the mark must be the one that goes with the separator.
static bool settle_mark(const Reader *reader, Error *error) {
  const Witness *witness = &reader->witness;
  const char usual = reader->sheet->separator == ';' ? ',' : '.';
  if (!witness->numeral.doubtful || witness->numeral.mark == usual) return true;
  return sheet_refuse(reader->sheet, witness->line, error,
                      "the %s in '%s' could mark decimals or thousands, and no other number tells; "
                      "write a decimal %s, and no separator of thousands",
                      name_mark(witness->numeral.mark), witness->text, name_mark(usual));
}

static bool read_cell(Reader *reader, int column, double *value, Error *error) {
  const Sheet *sheet = reader->sheet;
  *value = NAN;
  if (column < 0) return true;
  const char *text = sheet->row.texts[column], *heading = sheet->headings[column];
  Numeral numeral;
  if (!numeral_read(text, &numeral))
    return sheet_refuse(sheet, sheet->row.line, error,
                        "column %d, %.*s, has '%.*s'; expected a finite number with no unit, or an "
                        "empty cell",
                        column + 1, text_excerpt(heading), heading, text_excerpt(text), text);
  *value = numeral.value;
  return check_mark(reader, text, numeral, error);
}

static bool count_rows(Reader reader, int64_t *count, Error *error) {
  for (bool found = true; found; *count += found)
    if (!next_row(&reader, &found, error)) return false;
  return true;
}

bool sheet_read(Sheet *sheet, int count, const int *columns, Pool *pool, SheetNumbers *numbers,
                Error *error) {
  Reader reader = {.sheet = sheet, .count = count, .columns = columns, .cursor = sheet->body};
  *numbers = (SheetNumbers){0};
  if (!count_rows(reader, &numbers->row_count, error)) return false;
  if (numbers->row_count == 0)
    return error_set(error, ERROR_INPUT, "%s has no rows of numbers", sheet->path);
  numbers->values = pool_take(pool, numbers->row_count, count * sizeof(double));
  numbers->lines = pool_take(sheet->row.pool, numbers->row_count, sizeof(long));
  if (!pool_check(pool, error) || !pool_check(sheet->row.pool, error)) return false;
  for (int64_t row = 0; row < numbers->row_count; row++) {
    bool found = false;
    if (!next_row(&reader, &found, error)) return false;
    numbers->lines[row] = sheet->row.line;
    for (int i = 0; i < count; i++)
      if (!read_cell(&reader, columns[i], &numbers->values[row * count + i], error)) return false;
  }
  return settle_mark(&reader, error);
}
