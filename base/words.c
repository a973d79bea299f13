#include "base/words.h"

#include <math.h>
#include <stdio.h>

enum { UNIT_COUNT = 7 };

Words words_of_bytes(double bytes, ByteUnits units) {
  static const char *const NAMES[][UNIT_COUNT] = {
      [UNITS_DECIMAL] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"},
      [UNITS_BINARY] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}};
  int unit = 0;
  // From 999.5 on, three digits would need an exponent.
  for (; bytes >= 999.5 && unit + 1 < UNIT_COUNT; unit++)
    bytes /= units == UNITS_BINARY ? 1024 : 1000;
  Words words;
  snprintf(words.text, sizeof words.text, "%.3g %s", bytes, NAMES[units][unit]);
  return words;
}

Words words_of_seconds(double seconds) {
  Words words;
  if (seconds < 60)
    snprintf(words.text, sizeof words.text, "%.*f s", seconds < 10 ? 2 : 0, seconds);
  else if (seconds < 3600)
    snprintf(words.text, sizeof words.text, "%.0f min %.0f s", floor(seconds / 60),
             floor(fmod(seconds, 60)));
  else
    snprintf(words.text, sizeof words.text, "%.6g h %.0f min", floor(seconds / 3600),
             floor(fmod(seconds, 3600) / 60));
  return words;
}
