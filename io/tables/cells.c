#include "io/tables/cells.h"

#include <csv.h>
#include <limits.h>
#include <string.h>

#include "io/text/text.h"

enum { BUFFER_GROWTH = 1 << 12 };

size_t cursor_pass_line(Cursor *cursor) {
  const char *next = cursor->next;
  while (next < cursor->end && *next != '\n' && *next != '\r') next++;
  const size_t length = (size_t)(next - cursor->next);
  if (next < cursor->end && *next == '\r') next++;
  if (next < cursor->end && *next == '\n') next++;
  cursor->next = next;
  cursor->line++;
  return length;
}

bool cells_init(Cells *cells, Pool *pool, size_t size, Error *error) {
  // The last line may lack both its end and its closing quote.
  *cells = (Cells){.pool = pool, .store = pool_take(pool, size + 2, 1)};
  return pool_check(pool, error);
}

// Exports of a fixed width pad with zeros, and text from a web page with no-break spaces.
static size_t padding_length(const char *text, size_t length, bool at_end) {
  if (length >= 2 && memcmp(at_end ? text + length - 2 : text, "\xC2\xA0", 2) == 0) return 2;
  if (length == 0) return 0;
  const char c = text[at_end ? length - 1 : 0];
  return text_is_blank(c) || c == '\n' || c == '\0';
}

static void trim(const char **text, size_t *length) {
  for (size_t cut; (cut = padding_length(*text, *length, true)) > 0;) *length -= cut;
  for (size_t cut; (cut = padding_length(*text, *length, false)) > 0; *length -= cut) *text += cut;
}

static void take_cell(void *bytes, size_t length, void *context) {
  Cells *cells = context;
  if (cells->pool->refused_bytes > 0 || cells->count == INT_MAX) return;
  if (cells->count == cells->capacity) {
    char **texts =
        pool_grow(cells->pool, cells->texts, sizeof *texts, &cells->capacity, cells->count);
    if (!texts) return;
    cells->texts = texts;
  }
  const char *text = bytes;
  trim(&text, &length);
  if (length >= 2 && text[0] == '"' && text[length - 1] == '"') {
    text++;
    length -= 2;
    trim(&text, &length);
  }
  cells->texts[cells->count++] = cells->unused;
  if (length > 0) cells->filled = cells->count;
  // A zero would hide the rest of the cell.
  for (size_t i = 0; i < length; i++) *cells->unused++ = (char)(text[i] ? text[i] : '?');
  *cells->unused++ = '\0';
}

static void end_row(int terminator, void *context) {
  (void)terminator;
  ((Cells *)context)->ended = true;
}

static int64_t count_separators(const char *text, size_t length, char separator) {
  int64_t count = 0;
  for (size_t i = 0; i < length; i++) count += text[i] == separator;
  return count;
}

// libcsv counts no lines, so it gets one at a time. Gives up on an open quote once the lines have
// held `most` separators.
static bool split(Cells *cells, Cursor *cursor, char separator, char quote, int64_t most,
                  Error *error) {
  struct csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_quote(&parser, (unsigned char)quote);
  csv_set_blk_size(&parser, BUFFER_GROWTH);
  cells->line = cursor->line;
  cells->count = cells->filled = 0;
  cells->unused = cells->store;
  cells->ended = false;
  bool parsed = true;
  for (int64_t separators = 0; parsed && !cells->ended && cursor->next < cursor->end;) {
    const char *line = cursor->next;
    const size_t length = cursor_pass_line(cursor);
    separators += count_separators(line, length, separator);
    if (cursor->line > cells->line + 1 && separators >= most) break;
    parsed = csv_parse(&parser, line, length, take_cell, end_row, cells) == length &&
             csv_parse(&parser, "\n", 1, take_cell, end_row, cells) == 1;
  }
  cells->unclosed = !cells->ended;
  csv_free(&parser);
  return parsed ? pool_check(cells->pool, error)
                : error_set(error, ERROR_RUN, "out of memory for a cell of a table");
}

bool cells_split(Cells *cells, Cursor *cursor, char separator, int width, Error *error) {
  const char NO_QUOTE = '\r'; // no line holds one
  const Cursor start = *cursor;
  const size_t length = cursor_pass_line(&(Cursor){start.next, start.end, start.line});
  const bool fits_plainly = count_separators(start.next, length, separator) == width - 1;
  // A quote that would swallow a whole row is a stray one.
  const int64_t most = fits_plainly ? 2 * ((int64_t)width - 1) : INT64_MAX;
  if (!split(cells, cursor, separator, '"', most, error)) return false;
  const bool stray =
      cells->unclosed ? fits_plainly || width == 0 : fits_plainly && cells->count != width;
  if (!stray) return true;
  *cursor = start;
  return split(cells, cursor, separator, NO_QUOTE, INT64_MAX, error);
}
