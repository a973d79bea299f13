// The program's messages to its user: lines of progress, warnings and errors. Every rank may call
// these functions, but only one prints. Each call makes one line.
#ifndef NEKADJ_BASE_LOG_H
#define NEKADJ_BASE_LOG_H

#include "base/error.h"

typedef struct {
  bool speaks;      // this is the rank that prints
  bool quiet;       // print warnings and errors only
  bool status_open; // the terminal's last line is a status, to be overwritten
  // Optional. Takes the lines and the warnings, which are then not printed.
  void (*divert)(void *context, bool warning, const char *line);
  void *context;
} Log;

// Prints a line to standard output, unless the log is quiet.
void log_line(Log *log, const char *format, ...) PRINTF_LIKE(2);

// Prints a line that the next one overwrites on a terminal, unless the log is quiet.
void log_status(Log *log, const char *format, ...) PRINTF_LIKE(2);

// Prints "warning: " and a line to standard error.
void log_warning(Log *log, const char *format, ...) PRINTF_LIKE(2);

// Prints an error's message to standard error.
void log_error(Log *log, const Error *error);

#endif
