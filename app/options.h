// The command line.
#ifndef NEKADJ_APP_OPTIONS_H
#define NEKADJ_APP_OPTIONS_H

#include "base/pool.h"

typedef enum { COMMAND_RUN, COMMAND_CHECK, COMMAND_HELP, COMMAND_VERSION } Command;

typedef struct {
  Command command;
  const char *case_path;
  const char *folder;
  int override_count;
  const char **overrides;
  bool quiet, pointwise;
} Options;

extern const char USAGE[];

// The options point into the arguments and the pool.
bool options_parse(int count, char **arguments, Pool *pool, Options *options, Error *error);

#endif
