#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static void erase_status(Log *log) {
  if (!log->status_open) return;
  fputs("\r\033[K", stdout);
  fflush(stdout);
  log->status_open = false;
}

static void print(Log *log, FILE *stream, const char *before, const char *format, va_list arguments,
                  const char *after) {
  if (log->divert) {
    char line[sizeof(Error)];
    vsnprintf(line, sizeof line, format, arguments);
    log->divert(log->context, stream == stderr, line);
    return;
  }
  erase_status(log);
  fputs(before, stream);
  vfprintf(stream, format, arguments);
  fputs(after, stream);
  fflush(stream);
}

void log_line(Log *log, const char *format, ...) {
  if (!log->speaks || log->quiet) return;
  va_list arguments;
  va_start(arguments, format);
  print(log, stdout, "", format, arguments, "\n");
  va_end(arguments);
}

void log_status(Log *log, const char *format, ...) {
  if (!log->speaks || log->quiet) return;
  va_list arguments;
  va_start(arguments, format);
  print(log, stdout, "", format, arguments, "");
  va_end(arguments);
  log->status_open = true;
}

void log_warning(Log *log, const char *format, ...) {
  if (!log->speaks) return;
  va_list arguments;
  va_start(arguments, format);
  print(log, stderr, "warning: ", format, arguments, "\n");
  va_end(arguments);
}

void log_error(Log *log, const Error *error) {
  if (!log->speaks) return;
  erase_status(log);
  fprintf(stderr, "%s\n", error->message);
}
