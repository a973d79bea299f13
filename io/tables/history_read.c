#include "io/tables/history_read.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/system/files.h"
#include "io/tables/sheet.h"
#include "io/text/text.h"

typedef struct {
  Pool pool; // for what is not kept
  Sheet sheet;
  int dimension, probe_count;
  int readings; // in a row
  int *columns; // the time's, and then the readings'
} Reader;

typedef struct {
  char text[32];
} Name;

static Name name_reading(int64_t reading, int dimension) {
  Name name;
  snprintf(name.text, sizeof name.text, "probe%" PRId64 "_%c", reading / dimension + 1,
           "uvw"[reading % dimension]);
  return name;
}

// The reading that a heading names, or -1. Its number says which names are worth trying.
static int64_t find_reading(const char *heading, int dimension) {
  const long number = strtol(heading + strcspn(heading, "123456789"), NULL, 10);
  for (int c = 0; c < dimension && number >= 1 && number <= INT_MAX; c++) {
    const int64_t reading = (int64_t)(number - 1) * dimension + c;
    if (sheet_heading_has(heading, name_reading(reading, dimension).text)) return reading;
  }
  return -1;
}

static bool names_a_reading(int count, char *const *headings) {
  for (int i = 0; i < count; i++)
    if (find_reading(headings[i], 3) >= 0) return true;
  return false;
}

static bool is_header(int count, char *const *headings) {
  bool time = false;
  for (int i = 0; i < count; i++) time = time || sheet_heading_has(headings[i], "time");
  return time && names_a_reading(count, headings);
}

// Where there is no header, a row that lacks only the time makes for a better message.
static bool open_sheet(Reader *reader, const char *path, const char *data, size_t size,
                       Error *error) {
  const SheetHeader header = {is_header, "time, probe1_u, probe1_v and so on"};
  if (sheet_open(&reader->sheet, &reader->pool, path, data, size, header, error)) return true;
  Error same;
  return sheet_open(&reader->sheet, &reader->pool, path, data, size,
                    (SheetHeader){names_a_reading, header.columns}, &same) &&
         sheet_refuse(&reader->sheet, reader->sheet.header_line, error,
                      "expected the columns %s, but none here is called 'time'", header.columns);
}

static bool has_any(const ColumnMatch *matches, int count) {
  for (int i = 0; i < count; i++)
    if (matches[i].found) return true;
  return false;
}

// How many probes the table has, of `most`. It has more than the case only if the next ones give
// the first component that the case's do; stray columns are just not used.
static int count_probes(const Reader *reader, const ColumnMatch *matches, int most) {
  const int dimension = reader->dimension;
  int count = reader->probe_count, first = count > 0 ? dimension - 1 : 0;
  for (int i = 0; i < reader->readings; i++)
    if (matches[i].found && i % dimension < first) first = i % dimension;
  while (count < most && matches[(size_t)count * dimension + first].found) count++;
  while (count > 0 && !has_any(matches + (size_t)(count - 1) * dimension, dimension)) count--;
  return count;
}

static bool find_columns(Reader *reader, Error *error) {
  const Sheet *sheet = &reader->sheet;
  const int dimension = reader->dimension, most = reader->probe_count + sheet->column_count;
  ColumnMatch time = {0}, *matches = pool_take(&reader->pool, most, dimension * sizeof *matches);
  reader->columns = pool_take(&reader->pool, 1 + reader->readings, sizeof *reader->columns);
  if (!pool_check(&reader->pool, error)) return false;
  for (int column = 0; column < sheet->column_count; column++) {
    sheet_try_column(sheet, column, "time", &time);
    const int64_t reading = find_reading(sheet->headings[column], dimension);
    if (reading >= 0 && reading / dimension < most)
      sheet_try_column(sheet, column, name_reading(reading, dimension).text, &matches[reading]);
  }
  const int count = count_probes(reader, matches, most);
  if (count != reader->probe_count || count == 0)
    return sheet_refuse(sheet, sheet->header_line, error,
                        "expected the columns of a probe for each of the %d points of [OUTPUT] "
                        "probes, from probe1 on, but the table has %d probes",
                        reader->probe_count, count);
  if (!sheet_matched_column(sheet, time, "time", &reader->columns[0], error)) return false;
  for (int i = 0; i < reader->readings; i++)
    if (!sheet_matched_column(sheet, matches[i], name_reading(i, dimension).text,
                              &reader->columns[1 + i], error))
      return false;
  return true;
}

// Takes the times out of the numbers, which close up to become the velocities.
static bool take_rows(const Reader *reader, const SheetNumbers *numbers, ProbeHistory *history,
                      Error *error) {
  const size_t readings = (size_t)reader->readings;
  history->velocities = numbers->values;
  for (int64_t row = 0; row < numbers->row_count; row++) {
    const double *values = numbers->values + row * (1 + readings), time = values[0];
    const int64_t kept = history->row_count;
    if (isnan(time)) continue;
    if (kept > 0 && time <= history->times[kept - 1])
      return sheet_refuse(&reader->sheet, numbers->lines[row], error,
                          "the time does not increase: %.15g follows %.15g", time,
                          history->times[kept - 1]);
    history->times[history->row_count++] = time;
    memmove(history->velocities + kept * readings, values + 1, readings * sizeof *values);
  }
  return history->row_count > 0 ||
         error_set(error, ERROR_INPUT, "%s has no row with a time", reader->sheet.path);
}

// NULL if there are none, or if there is no memory.
static const char *describe_gaps(const Reader *reader, const ProbeHistory *history, Pool *pool) {
  const int64_t readings = reader->readings, count = history->row_count * readings;
  const double *values = history->velocities;
  int64_t missing = 0, first = 0, lone = 0;
  for (int64_t i = 0; i < count; i++) {
    if (isnan(values[i]) && missing++ == 0) first = i;
    lone += !isnan(values[i]) && (i < readings || isnan(values[i - readings])) &&
            (i >= count - readings || isnan(values[i + readings]));
  }
  char words[512] = "";
  if (missing > 0)
    text_append(words, sizeof words,
                "; missing readings: %" PRId64 " of %" PRId64 ", the first of %s at t = %g",
                missing, count, name_reading(first % readings, reader->dimension).text,
                history->times[first / readings]);
  if (history->untimed_count > 0)
    text_append(words, sizeof words, "; rows without a time: %" PRId64, history->untimed_count);
  if (missing > 0 && lone > 0)
    text_append(words, sizeof words,
                "; readings with no neighbour in time, unless a step falls on them: %" PRId64,
                lone);
  return words[0] ? pool_format(pool, "%s", words + strlen("; ")) : NULL;
}

// A heading such as "probe2_ux", where the table has no probe2_u. NULL if there is none.
static const char *describe_misnamed(const Reader *reader, Pool *pool) {
  const Sheet *sheet = &reader->sheet;
  for (int column = 0; column < sheet->column_count; column++) {
    const char *heading = sheet->headings[column],
               *digits = heading + strcspn(heading, "123456789");
    char *rest = NULL;
    const long number = strtol(digits, &rest, 10);
    rest += strspn(rest, " _-.");
    if (!text_equal_start(heading, "probe", strlen("probe")) || number < 1 ||
        number > reader->probe_count || find_reading(heading, 3) >= 0 || !rest[0] ||
        !strchr("uvwxyzUVWXYZ", rest[0]))
      continue;
    for (int64_t i = (number - 1) * reader->dimension; i < number * reader->dimension; i++)
      if (reader->columns[1 + i] < 0)
        return pool_format(pool, "%s has no column %s, and its column '%.*s' is not used",
                           sheet->path, name_reading(i, reader->dimension).text,
                           text_excerpt(heading), heading);
  }
  return NULL;
}

static bool read_rows(Reader *reader, Pool *pool, ProbeHistory *history, Error *error) {
  SheetNumbers numbers;
  if (!sheet_read(&reader->sheet, 1 + reader->readings, reader->columns, pool, &numbers, error))
    return false;
  history->times = pool_doubles(pool, numbers.row_count);
  if (!pool_check(pool, error) || !take_rows(reader, &numbers, history, error)) return false;
  history->untimed_count = numbers.row_count - history->row_count;
  history->gaps = describe_gaps(reader, history, pool);
  history->misnamed = describe_misnamed(reader, pool);
  return pool_check(pool, error);
}

bool history_parse(const char *path, const char *data, size_t size, int dimension, int probe_count,
                   Pool *pool, ProbeHistory *history, Error *error) {
  Reader reader = {
      .dimension = dimension, .probe_count = probe_count, .readings = probe_count * dimension};
  *history = (ProbeHistory){0};
  const bool read = open_sheet(&reader, path, data, size, error) && find_columns(&reader, error) &&
                    read_rows(&reader, pool, history, error);
  pool_free(&reader.pool);
  return read;
}

bool history_read(const char *path, int dimension, int probe_count, Pool *pool,
                  ProbeHistory *history, Error *error) {
  Pool file = {0};
  const char *data = NULL;
  size_t size = 0;
  const bool read = files_read(path, &file, &data, &size, error) &&
                    history_parse(path, data, size, dimension, probe_count, pool, history, error);
  pool_free(&file);
  return read;
}

bool history_covers(const ProbeHistory *history, int readings, double from, double to) {
  for (int64_t row = 0; row < history->row_count && history->times[row] <= to; row++) {
    const int64_t other = history->times[row] >= from ? row : row + 1;
    if (other == history->row_count || history->times[other] < from) continue;
    for (int i = 0; i < readings; i++)
      if (!isnan(history->velocities[row * readings + i]) &&
          !isnan(history->velocities[other * readings + i]))
        return true;
  }
  return false;
}
