#include "base/watch.h"

#include <stdarg.h>
#include <stdio.h>

bool watch_poll(const Watch *watch, Error *error) {
  return !watch->poll || watch->poll(watch->context, error);
}

bool watch_rest(const Watch *watch, bool milestone, Error *error) {
  return !watch->rest || watch->rest(watch->context, milestone, error);
}

void watch_tell(const Watch *watch, bool lasting, const char *format, ...) {
  if (!watch->tell) return;
  char line[160];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  watch->tell(watch->context, lasting, line);
}
