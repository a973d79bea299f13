// The file run.json, which tells folder.h which run a folder holds and where its checkpoints are.
// Nothing here is collective.
#ifndef NEKADJ_APP_RESUME_RECORD_H
#define NEKADJ_APP_RESUME_RECORD_H

#include <jansson.h>

#include "io/system/files.h"

// Where a run's checkpoints are.
typedef struct {
  char name[32];  // empty if it keeps none on disk
  Path directory; // empty for the default, which moves with the folder
  Path archive;   // empty for none
} Storage;

typedef struct {
  bool abandoned; // it failed as it would again
  Storage storage;
  json_t *identity;
} Record;

// Tells whether the folder has the file.
bool record_exists(const char *folder);

// Reads the file. The caller releases the identity. The record is zeroed on failure.
bool record_read(const char *folder, Record *record, Error *error);

// Writes the file. An old one stays until the new one is whole.
bool record_write(const char *folder, const Record *record, Error *error);

#endif
