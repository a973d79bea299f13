#include "app/folder.h"

#include <string.h>

#include "base/parallel.h"
#include "io/files.h"

enum { LONGEST_NAME = 128 };

static const char *const RESULTS[] = {"summary.json", "fields.h5",   "fields.xdmf",
                                      "series.xdmf",  "adjoint.csv", "schedule.csv"};

Path path_join(const char *folder, const char *name) {
  Path path;
  snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
  return path;
}

Path folder_file(const Folder *folder, const char *name) {
  return path_join(folder->path, name);
}

static bool print_case(const void *file, FILE *stream) {
  case_file_print(file, stream);
  return true;
}

static bool prepare(const Folder *folder, const CaseFile *file, Error *error) {
  if (strlen(folder->path) > PATH_MAX - LONGEST_NAME)
    return error_set(error, ERROR_INPUT, "the output folder's path is too long");
  if (!files_make_folder(folder->path, error)) return false;
  for (size_t i = 0; i < sizeof RESULTS / sizeof *RESULTS; i++)
    if (!files_remove(folder_file(folder, RESULTS[i]).text, error)) return false;
  return files_write(folder_file(folder, "case.par").text, print_case, file, error);
}

bool folder_open(Folder *folder, MPI_Comm comm, const char *path, const CaseFile *file,
                 Error *error) {
  *folder = (Folder){comm, parallel_rank(comm) == 0, path};
  if (error_agree(comm, !folder->keeper || prepare(folder, file, error), error)) return true;
  error->kind = ERROR_INPUT;
  return false;
}
