// The output folder.
#ifndef NEKADJ_APP_FOLDER_H
#define NEKADJ_APP_FOLDER_H

#include <limits.h>

#include "io/case_file.h"

typedef struct {
  MPI_Comm comm;
  bool keeper; // this rank writes the text files
  const char *path;
} Folder;

typedef struct {
  char text[PATH_MAX];
} Path;

Path path_join(const char *folder, const char *name);

// Collective. Makes the folder, clears an earlier run's results out, and records the case in it.
bool folder_open(Folder *folder, MPI_Comm comm, const char *path, const CaseFile *file,
                 Error *error);

// The path of one of the run's files.
Path folder_file(const Folder *folder, const char *name);

#endif
