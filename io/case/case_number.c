// Values that are numbers, with or without a unit.
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/case/case_private.h"
#include "io/case/case_value.h"
#include "io/text/text.h"

static const struct {
  const char *name;
  double bytes;
} UNITS[] = {{"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},    {"TB", 1e12},
             {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};

bool case_value_number(CaseValue value, double *number, Error *error) {
  if (!case_value_require(value, error)) return false;
  Pool scratch = {0};
  Expression *expression = NULL;
  const bool compiled =
      expression_create(&scratch, value.text, &value.file->scope, &expression, error) ||
      (error->kind == ERROR_INPUT && case_value_refuse(value, error, "%s", error->message));
  const bool constant = compiled && case_require_constant(value, expression, error);
  if (constant) *number = expression_value(expression);
  pool_free(&scratch);
  if (!constant) return false;
  return isfinite(*number) || case_value_refuse(value, error, "'%.*s' is not finite",
                                                text_excerpt(value.text), value.text);
}

bool case_value_positive(CaseValue value, double *number, Error *error) {
  if (!case_value_number(value, number, error)) return false;
  return *number > 0 || case_value_refuse(value, error, "must be positive, not %g", *number);
}

bool case_value_count(CaseValue value, int64_t least, int64_t most, int64_t *count, Error *error) {
  double number = 0;
  if (!case_value_number(value, &number, error)) return false;
  // A quotient such as 0.3/0.1 misses its whole number by rounding.
  const double whole = round(number);
  if (fabs(number - whole) > 8 * DBL_EPSILON * fabs(whole))
    return case_value_refuse(value, error, "must be a whole number, not %.16g", number);
  if (whole < (double)least && most == LARGEST_COUNT)
    return case_value_refuse(value, error, "must be at least %" PRId64 ", not %.16g", least, whole);
  if (whole < (double)least || whole > (double)most)
    return case_value_refuse(value, error, "must be from %" PRId64 " to %" PRId64 ", not %.16g",
                             least, most, whole);
  *count = (int64_t)whole;
  return true;
}

static bool read_end(CaseValue value, double *end, Error *error) {
  const char *word = text_skip_blanks(value.text + (value.text[0] == '-' || value.text[0] == '+'));
  *end = value.text[0] == '-' ? -INFINITY : INFINITY;
  return text_equal(word, "inf") || text_equal(word, "infinity") ||
         case_value_number(value, end, error);
}

bool case_value_range(CaseValue value, Range *range, Error *error) {
  int count = 0;
  const CaseValue *ends = NULL;
  if (!case_value_list(value, &count, &ends, error)) return false;
  if (count > 2)
    return case_value_refuse(
        value, error,
        "expected LOWEST, HIGHEST, not %d values; write decimals with a point, not a comma", count);
  if (!read_end(ends[0], &range->lowest, error) ||
      !read_end(ends[count - 1], &range->highest, error))
    return false;
  if (range->lowest > range->highest)
    return case_value_refuse(value, error, "its lowest value, %.15g, is above its highest, %.15g",
                             range->lowest, range->highest);
  return (range->lowest < INFINITY && range->highest > -INFINITY) ||
         case_value_refuse(value, error, "no finite value lies from %g to %g", range->lowest,
                           range->highest);
}

// Reads the first `length` characters as a number and a unit, which may be left out for bytes.
static bool read_bytes(CaseValue value, size_t length, const char *example, double *bytes,
                       Error *error) {
  size_t start = length;
  while (start > 0 && text_is_letter(value.text[start - 1])) start--;
  double scale = 1;
  for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
    if (start > 0 && start + strlen(UNITS[i].name) == length &&
        text_equal_start(value.text + start, UNITS[i].name, length - start)) {
      scale = UNITS[i].bytes;
      length = start;
    }
  value.text = text_trimmed(&value.file->pool, value.text, length);
  if (!case_value_positive(value, bytes, error))
    return error_suffix(error, " (expected a value such as %s)", example);
  *bytes *= scale;
  return isfinite(*bytes) || case_value_refuse(value, error, "the value is too large");
}

bool case_value_size(CaseValue value, double *bytes, Error *error) {
  return case_value_require(value, error) &&
         read_bytes(value, strlen(value.text), "900MiB", bytes, error);
}

bool case_value_rate(CaseValue value, double *bytes_per_second, Error *error) {
  if (!case_value_require(value, error)) return false;
  size_t length = strlen(value.text);
  if (length > 2 && text_equal(value.text + length - 2, "/s")) length -= 2;
  return read_bytes(value, length, "200MB/s", bytes_per_second, error);
}
