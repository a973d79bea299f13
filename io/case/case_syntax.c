#include "io/case/case_syntax.h"

#include <string.h>

#include "base/pool.h"
#include "io/text/text.h"

enum { LONGEST_SECTION = 48, LONGEST_KEY = 198 };

typedef struct {
  const char *next, *end; // what is left of the text
  int lines_read;
  char *line; // the present line: joined, and without its comment and quotes
  int number;
  size_t length;
  size_t value_start;                // just after the '=', or 0
  size_t quoted_end;                 // just after what was in quotes, or 0
  char quote;                        // the quote that is open, or 0
  char section[LONGEST_SECTION + 1]; // the latest header's name
  Error *error;
} Reader;

static bool refuse(Reader *reader, const char *cause) {
  return error_set(reader->error, ERROR_INPUT, "%s", cause);
}

static bool at_line_end(const Reader *reader) {
  return reader->next == reader->end || *reader->next == '\n' || *reader->next == '\r';
}

static bool skip(Reader *reader, const char *expected) {
  const size_t length = strlen(expected);
  if ((size_t)(reader->end - reader->next) < length) return false;
  if (memcmp(reader->next, expected, length) != 0) return false;
  reader->next += length;
  return true;
}

static void take_quoted(Reader *reader, char c) {
  const bool doubled = c == reader->quote && skip(reader, (char[]){c, '\0'});
  if (c != reader->quote || doubled) {
    reader->line[reader->length++] = c;
  } else {
    reader->quote = 0;
    reader->quoted_end = reader->length;
  }
}

// Only a value's first character opens a quote, so a path may hold an apostrophe.
static void take_plain(Reader *reader, char c) {
  const bool first = reader->length == reader->value_start && !reader->quoted_end;
  if (first && text_is_blank(c)) return;
  if (first && reader->value_start && (c == '"' || c == '\'')) {
    reader->quote = c;
    return;
  }
  reader->line[reader->length++] = c;
  if (!reader->value_start && (c == '=' || c == ':')) reader->value_start = reader->length;
}

// Adds one line of the text to the present line. Returns whether a backslash continues it.
static bool append_line(Reader *reader) {
  const size_t start = reader->length;
  bool comment = false;
  while (!at_line_end(reader)) {
    // A no-break space comes with text pasted from a web page, and looks like any other.
    char c = ' ';
    if (reader->quote || !skip(reader, "\xC2\xA0")) c = *reader->next++;
    comment = comment || (!reader->quote && (c == '#' || c == ';'));
    if (reader->quote)
      take_quoted(reader, c);
    else if (!comment)
      take_plain(reader, c);
  }
  skip(reader, "\r");
  skip(reader, "\n");
  reader->lines_read++;
  const size_t kept = reader->quoted_end > start ? reader->quoted_end : start;
  while (reader->length > kept && text_is_blank(reader->line[reader->length - 1])) reader->length--;
  const bool continued = reader->length > kept && reader->line[reader->length - 1] == '\\';
  reader->length -= continued;
  return continued;
}

// Finds the next line that is not empty, or leaves an empty one at the end of the text.
static bool read_line(Reader *reader) {
  reader->length = reader->value_start = reader->quoted_end = 0;
  while (reader->length == 0 && reader->next < reader->end) {
    reader->number = reader->lines_read + 1;
    while (append_line(reader)) continue;
  }
  while (reader->length > reader->quoted_end && text_is_blank(reader->line[reader->length - 1]))
    reader->length--;
  reader->line[reader->length] = '\0';
  if (reader->quote) return refuse(reader, "the closing quote is missing");
  if (reader->quoted_end && reader->length > reader->quoted_end)
    return refuse(reader, "unexpected text after the closing quote");
  return true;
}

static bool parse_header(Reader *reader) {
  const char *name = text_skip_blanks(reader->line + 1), *close = strchr(name, ']');
  if (!close) return refuse(reader, "the section's name lacks its ']'");
  if (close[1]) return refuse(reader, "unexpected text after the section's name");
  while (close > name && text_is_blank(close[-1])) close--;
  if (close - name > LONGEST_SECTION) return refuse(reader, "the section's name is too long");
  snprintf(reader->section, sizeof reader->section, "%.*s", (int)(close - name), name);
  return true;
}

// Ends the key in place, at or before its '='.
static bool parse_key(Reader *reader, const char **key) {
  char *start = reader->line, *end = start + (reader->value_start ? reader->value_start - 1 : 0);
  while (end > start && text_is_blank(end[-1])) end--;
  if (end == start) return refuse(reader, "expected 'key = value' or '[SECTION]'");
  if (end - start > LONGEST_KEY) return refuse(reader, "the key's name is too long");
  *end = '\0';
  *key = start;
  return true;
}

static bool parse_lines(Reader *reader, CaseLineHandler handler, void *context) {
  while (read_line(reader)) {
    if (reader->length == 0) return true;
    CaseLine line = {reader->number, reader->section, NULL, reader->line + reader->value_start};
    const bool parsed =
        reader->line[0] == '[' ? parse_header(reader) : parse_key(reader, &line.key);
    if (!parsed || !handler(context, &line, reader->error)) return false;
  }
  return false;
}

bool case_syntax_parse(const char *name, const char *text, size_t size, CaseLineHandler handler,
                       void *context, Error *error) {
  if (memchr(text, '\0', size))
    return error_set(error, ERROR_INPUT, "%s: not a text file; if it is UTF-16, save it as UTF-8",
                     name);
  Pool pool = {0};
  Reader reader = {.next = text + text_mark_length(text, size), .end = text + size, .error = error};
  reader.line = pool_take(&pool, size + 1, 1);
  if (!reader.line) return pool_check(&pool, error);
  const bool parsed = parse_lines(&reader, handler, context);
  pool_free(&pool);
  return parsed || error_prefix(error, "%s:%d: ", name, reader.number);
}

void case_syntax_print_value(const char *value, FILE *stream) {
  const size_t length = strlen(value);
  if (length > 0 && !strpbrk(value, "#;\"'\\\xC2") && !text_is_blank(value[0]) &&
      !text_is_blank(value[length - 1])) {
    fputs(value, stream);
    return;
  }
  fputc('"', stream);
  for (const char *c = value; *c; c++) {
    if (*c == '"') fputc('"', stream);
    fputc(*c, stream);
  }
  fputc('"', stream);
}
