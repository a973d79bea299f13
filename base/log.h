// What the program says. Every rank may call these; one rank prints. Each call is one line.
#ifndef NEKADJ_BASE_LOG_H
#define NEKADJ_BASE_LOG_H

#include "base/error.h"

typedef struct {
  bool speaks;      // this is the rank that prints
  bool quiet;       // print warnings and errors only
  bool status_open; // the terminal's last line is a status, to be overwritten
} Log;

// To standard output, unless quiet.
void log_line(Log *log, const char *format, ...) PRINTF_LIKE(2);

// To a terminal, unless quiet: a line that the next one replaces.
void log_status(Log *log, const char *format, ...) PRINTF_LIKE(2);

// To standard error, after "warning: ".
void log_warning(Log *log, const char *format, ...) PRINTF_LIKE(2);

// To standard error.
void log_error(Log *log, const Error *error);

#endif
