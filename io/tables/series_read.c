#include "io/tables/series_read.h"

#include <math.h>

#include "base/vector.h"
#include "io/system/files.h"
#include "io/tables/sheet.h"

static bool is_header(int count, char *const *headings) {
  int named = 0;
  bool time = false;
  for (int i = 0; i < count; i++) {
    named += headings[i][0] != '\0';
    time = time || sheet_heading_has(headings[i], "time") || sheet_heading_has(headings[i], "t");
  }
  return time && named >= 2;
}

// By the first of two names that a column other than `taken` has; or -1.
static bool find_column(const Sheet *sheet, const char *const names[2], int taken, int *found,
                        Error *error) {
  *found = -1;
  for (int i = 0; i < 2 && *found < 0; i++) {
    ColumnMatch match = {0};
    for (int column = 0; column < sheet->column_count; column++)
      if (column != taken) sheet_try_column(sheet, column, names[i], &match);
    if (!sheet_matched_column(sheet, match, names[i], found, error)) return false;
  }
  return true;
}

static bool find_columns(const Sheet *sheet, const char *name, int columns[2], Error *error) {
  if (!find_column(sheet, (const char *[]){"time", "t"}, -1, &columns[0], error) ||
      !find_column(sheet, (const char *[]){name, "value"}, columns[0], &columns[1], error))
    return false;
  if (columns[1] >= 0) return true;
  int others = 0;
  for (int column = 0; column < sheet->column_count; column++)
    if (column != columns[0] && sheet->headings[column][0]) {
      columns[1] = column;
      others++;
    }
  return others == 1 ||
         sheet_refuse(sheet, sheet->header_line, error,
                      "it has %d columns besides the time; call the one to use '%s' or 'value'",
                      others, name);
}

static bool take_rows(const Sheet *sheet, const SheetNumbers *numbers, Series *series,
                      Error *error) {
  for (int64_t row = 0; row < numbers->row_count; row++) {
    const double time = numbers->values[2 * row], value = numbers->values[2 * row + 1];
    if (isnan(value)) continue;
    if (isnan(time))
      return sheet_refuse(sheet, numbers->lines[row], error,
                          "the value %.15g has no time; give it one, or delete the row", value);
    if (series->count > 0 && time <= series->times[series->count - 1])
      return sheet_refuse(sheet, numbers->lines[row], error,
                          "the time does not increase: %.15g follows %.15g", time,
                          series->times[series->count - 1]);
    series->times[series->count] = time;
    series->values[series->count++] = value;
  }
  return series->count > 0 ||
         sheet_refuse(sheet, sheet->header_line, error, "no row has both a time and a value");
}

bool series_read(const char *path, const char *name, Pool *pool, Series *series, Error *error) {
  const char *data = NULL;
  size_t size = 0;
  Sheet sheet;
  int columns[2];
  SheetNumbers numbers;
  if (!files_read(path, pool, &data, &size, error) ||
      !sheet_open(&sheet, pool, path, data, size, (SheetHeader){is_header, "time and value"},
                  error) ||
      !find_columns(&sheet, name, columns, error) ||
      !sheet_read(&sheet, 2, columns, pool, &numbers, error))
    return false;
  *series =
      (Series){0, pool_doubles(pool, numbers.row_count), pool_doubles(pool, numbers.row_count)};
  return pool_check(pool, error) && take_rows(&sheet, &numbers, series, error);
}

double series_interpolate(const Series *series, double time) {
  const int64_t row = vector_bisect(series->count, series->times, time);
  if (time <= series->times[row] || row + 1 == series->count) return series->values[row];
  const double share = (time - series->times[row]) / (series->times[row + 1] - series->times[row]);
  return (1 - share) * series->values[row] + share * series->values[row + 1];
}
