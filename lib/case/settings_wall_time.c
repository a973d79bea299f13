// wallTime, in the forms that batch systems and people use.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"
#include "lib/case/settings_readers.h"

// Slurm's [HOURS:]MINUTES:SECONDS and DAYS-HOURS[:MINUTES[:SECONDS]]. Negative for any other text.
static double seconds_on_clock(const char *text) {
  double days = -1, seconds = 0;
  char *end = NULL;
  int fields = 0;
  for (bool first = true;; first = false, text = end + 1) {
    if (!text_is_digit(*text)) return -1;
    const double field = (double)strtoll(text, &end, 10);
    if (first && *end == '-') {
      days = field;
      continue;
    }
    if (++fields > 1 && field >= 60) return -1;
    seconds = 60 * seconds + field;
    if (*end != ':') break;
  }
  if (*end || fields > 3) return -1;
  return days < 0 ? seconds : 86400 * days + seconds * pow(60, 3 - fields);
}

// A number with a unit, such as 1.5h, or several, such as 1h30m. Negative for any other text.
static double seconds_in_units(const char *text) {
  static const struct {
    const char *name;
    double seconds;
  } UNITS[] = {{"ms", 1e-3}, {"min", 60}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  enum { UNIT_COUNT = sizeof UNITS / sizeof *UNITS };
  double seconds = 0;
  for (const char *start = text; *text; text += strspn(text, " \t")) {
    char *end = NULL;
    const double number = strtod(text, &end);
    if (end == text || number < 0) return -1;
    if (text == start && !*end) return number;
    text = end + strspn(end, " \t");
    int unit = 0;
    while (unit < UNIT_COUNT && !text_equal_start(text, UNITS[unit].name, strlen(UNITS[unit].name)))
      unit++;
    if (unit == UNIT_COUNT) return -1;
    seconds += number * UNITS[unit].seconds;
    text += strlen(UNITS[unit].name);
  }
  return seconds;
}

bool settings_read_wall_time(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "GENERAL", "wallTime");
  if (!value.text) return true;
  if (case_value_is(value, "unlimited") || case_value_is(value, "infinite")) return true;
  const bool on_clock =
      strchr(value.text, ':') || value.text[strspn(value.text, "0123456789")] == '-';
  const double seconds = settings->wall_seconds =
      on_clock ? seconds_on_clock(value.text) : seconds_in_units(value.text);
  return (seconds > 0 && isfinite(seconds)) ||
         case_value_refuse(value, error,
                           "expected a positive time such as 90s, 12h or 01:30:00, not '%.*s'",
                           text_excerpt(value.text), value.text);
}
