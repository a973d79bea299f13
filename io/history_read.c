#include "io/history_read.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

typedef struct {
  const char *path;
  FILE *stream;
  char *line;
  size_t capacity;
  long number;
} Lines;

// Skips those that are blank.
static bool next_line(Lines *lines) {
  while (getline(&lines->line, &lines->capacity, lines->stream) >= 0) {
    lines->number++;
    if (lines->line[strspn(lines->line, " \t\r\n,")]) return true;
  }
  return false;
}

static const char *next_cell(const char *cell) {
  const char *comma = strchr(cell, ',');
  return comma ? comma + 1 : NULL;
}

// The column that has a name, or -1.
static int find_column(const char *header, const char *name) {
  if (!strncmp(header, "\xEF\xBB\xBF", 3)) header += 3;
  int column = 0;
  for (const char *cell = header; cell; cell = next_cell(cell), column++) {
    cell += strspn(cell, " \t\"");
    if (text_equal_start(cell, name, strlen(name)) && strchr(" \t\",\r\n", cell[strlen(name)]))
      return column;
  }
  return -1;
}

static int find_velocity(const char *header, int probe, int component) {
  char name[32];
  snprintf(name, sizeof name, "probe%d_%c", probe + 1, "uvw"[component]);
  return find_column(header, name);
}

// The time's, and then the velocities'.
static bool find_columns(const Lines *lines, int dimension, Pool *pool, int *probes, int **columns,
                         Error *error) {
  while (find_velocity(lines->line, *probes, 0) >= 0) ++*probes;
  const int count = 1 + *probes * dimension;
  *columns = pool_take(pool, count, sizeof **columns);
  if (!*columns) return pool_check(pool, error);
  bool found = *probes > 0;
  for (int i = 0; i < count; i++) {
    (*columns)[i] = i == 0 ? find_column(lines->line, "time")
                           : find_velocity(lines->line, (i - 1) / dimension, (i - 1) % dimension);
    found &= (*columns)[i] >= 0;
  }
  return found || error_set(error, ERROR_INPUT,
                            "%s:%ld: expected the columns time, probe1_u, probe1_v%s and so on, "
                            "separated by commas",
                            lines->path, lines->number, dimension == 3 ? ", probe1_w" : "");
}

static bool read_cell(const Lines *lines, int column, double *value, Error *error) {
  const char *cell = lines->line;
  for (int i = 0; cell && i < column; i++) cell = next_cell(cell);
  char *end = NULL;
  if (cell) *value = strtod(cell += strspn(cell, " \t\""), &end);
  return (cell && end != cell && isfinite(*value) && strchr(",\r\n", end[strspn(end, " \t\"")])) ||
         error_set(error, ERROR_INPUT, "%s:%ld: column %d has no number", lines->path,
                   lines->number, column + 1);
}

static int count_cells(const char *line) {
  int count = 0;
  for (; line; line = next_cell(line)) count++;
  return count;
}

static bool read_rows(Lines *lines, int dimension, Pool *pool, ProbeHistory *history,
                      Error *error) {
  int *columns = NULL;
  if (!next_line(lines)) return error_set(error, ERROR_INPUT, "%s is empty", lines->path);
  if (!find_columns(lines, dimension, pool, &history->probe_count, &columns, error)) return false;
  const int cells = count_cells(lines->line), readings = history->probe_count * dimension;
  while (next_line(lines)) history->row_count++;
  if (history->row_count == 0) return error_set(error, ERROR_INPUT, "%s has no rows", lines->path);
  history->times = pool_doubles(pool, history->row_count);
  history->velocities = pool_doubles(pool, history->row_count * readings);
  if (!pool_check(pool, error)) return false;
  rewind(lines->stream);
  lines->number = 0;
  next_line(lines);
  for (int64_t row = 0; row < history->row_count; row++) {
    if (!next_line(lines) || count_cells(lines->line) != cells)
      return error_set(error, ERROR_INPUT, "%s:%ld: expected %d cells, as the header has",
                       lines->path, lines->number, cells);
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
  const bool read = read_rows(&lines, dimension, pool, history, error);
  free(lines.line);
  fclose(lines.stream);
  return read;
}
