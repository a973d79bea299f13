#include "io/history_read.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

// What may stand around a cell's text.
static const char PADDING[] = " \t\"\r\n";

typedef struct {
  const char *path;
  FILE *stream;
  char *line;
  size_t capacity;
  long number;
  int cell_count; // of the header, and so of every line
  char **cells;   // in the line, once it is split
} Lines;

// Skips those that are blank.
static bool next_line(Lines *lines) {
  while (getline(&lines->line, &lines->capacity, lines->stream) >= 0) {
    lines->number++;
    if (lines->line[strspn(lines->line, " \t\r\n,")]) return true;
  }
  return false;
}

static int count_cells(const char *line) {
  int count = 1;
  for (; *line; line++) count += *line == ',';
  return count;
}

static void split_line(Lines *lines) {
  char *next = lines->line + text_mark_length(lines->line, strlen(lines->line));
  for (int i = 0; i < lines->cell_count; i++) {
    char *start = next + strspn(next, PADDING), *end = start + strcspn(start, ",");
    next = end + 1;
    while (end > start && strchr(PADDING, end[-1])) end--;
    *end = '\0';
    lines->cells[i] = start;
  }
}

// The column that has a name; failing that, the first that has more after it, such as a unit; or
// -1.
static int find_column(const Lines *header, const char *name) {
  const size_t length = strlen(name);
  int found = -1;
  for (int column = 0; column < header->cell_count; column++) {
    const char *cell = header->cells[column];
    if (!text_equal_start(cell, name, length)) continue;
    if (!cell[length]) return column;
    if (found < 0 && strchr(PADDING, cell[length])) found = column;
  }
  return found;
}

static int find_velocity(const Lines *header, int probe, int component) {
  char name[32];
  snprintf(name, sizeof name, "probe%d_%c", probe + 1, "uvw"[component]);
  return find_column(header, name);
}

// The time's, and then the velocities'.
static bool find_columns(const Lines *lines, int dimension, Pool *pool, int *probes, int **columns,
                         Error *error) {
  while (find_velocity(lines, *probes, 0) >= 0) ++*probes;
  const int count = 1 + *probes * dimension;
  *columns = pool_take(pool, count, sizeof **columns);
  if (!*columns) return pool_check(pool, error);
  bool found = *probes > 0;
  for (int i = 0; i < count; i++) {
    (*columns)[i] = i == 0 ? find_column(lines, "time")
                           : find_velocity(lines, (i - 1) / dimension, (i - 1) % dimension);
    found &= (*columns)[i] >= 0;
  }
  return found || error_set(error, ERROR_INPUT,
                            "%s:%ld: expected the columns time, probe1_u, probe1_v%s and so on, "
                            "separated by commas",
                            lines->path, lines->number, dimension == 3 ? ", probe1_w" : "");
}

static bool read_cell(const Lines *lines, int column, double *value, Error *error) {
  const char *cell = lines->cells[column];
  char *end = NULL;
  *value = strtod(cell, &end);
  return (end != cell && !*end && isfinite(*value)) ||
         error_set(error, ERROR_INPUT, "%s:%ld: column %d has no number", lines->path,
                   lines->number, column + 1);
}

static bool read_rows(Lines *lines, int dimension, Pool *pool, ProbeHistory *history,
                      Error *error) {
  int *columns = NULL;
  if (!next_line(lines)) return error_set(error, ERROR_INPUT, "%s is empty", lines->path);
  lines->cell_count = count_cells(lines->line);
  lines->cells = pool_take(pool, (size_t)lines->cell_count, sizeof *lines->cells);
  if (!lines->cells) return pool_check(pool, error);
  split_line(lines);
  if (!find_columns(lines, dimension, pool, &history->probe_count, &columns, error)) return false;
  const int readings = history->probe_count * dimension;
  while (next_line(lines)) history->row_count++;
  if (history->row_count == 0) return error_set(error, ERROR_INPUT, "%s has no rows", lines->path);
  history->times = pool_doubles(pool, history->row_count);
  history->velocities = pool_doubles(pool, history->row_count * readings);
  if (!pool_check(pool, error)) return false;
  if (fseek(lines->stream, 0, SEEK_SET) != 0)
    return error_set(error, ERROR_INPUT, "cannot read %s twice: %s", lines->path, strerror(errno));
  lines->number = 0;
  next_line(lines);
  for (int64_t row = 0; row < history->row_count; row++) {
    if (!next_line(lines) || count_cells(lines->line) != lines->cell_count)
      return error_set(error, ERROR_INPUT, "%s:%ld: expected %d cells, as the header has",
                       lines->path, lines->number, lines->cell_count);
    split_line(lines);
    for (int i = 0; i <= readings; i++)
      if (!read_cell(lines, columns[i],
                     i == 0 ? &history->times[row] : &history->velocities[row * readings + i - 1],
                     error))
        return false;
    if (row > 0 && history->times[row] <= history->times[row - 1])
      return error_set(error, ERROR_INPUT, "%s:%ld: the time does not increase", lines->path,
                       lines->number);
  }
  return true;
}

bool history_read(const char *path, int dimension, Pool *pool, ProbeHistory *history,
                  Error *error) {
  *history = (ProbeHistory){0};
  Lines lines = {.path = path, .stream = fopen(path, "r")};
  if (!lines.stream)
    return error_set(error, ERROR_INPUT, "cannot open %s: %s", path, strerror(errno));
  bool read = read_rows(&lines, dimension, pool, history, error);
  if (ferror(lines.stream))
    read = error_set(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
  free(lines.line);
  fclose(lines.stream);
  return read;
}
