#include "folder.h"

#include <dirent.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int folder_setup(void **state) {
  // The tests sync many thousands of files, which is quick only in memory.
  const char *base = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
  Path *folder = *state = malloc(sizeof *folder);
  if (!folder) return -1;
  snprintf(folder->text, sizeof folder->text, "%s/checkpoint test XXXXXX", base);
  return mkdtemp(folder->text) ? 0 : -1;
}

int folder_teardown(void **state) {
  Path *folder = *state;
  const int result = rmdir(folder->text);
  free(folder);
  return result;
}

Path folder_join(const Path *folder, const char *name) {
  Path path;
  snprintf(path.text, sizeof path.text, "%.400s/%.100s", folder->text, name);
  return path;
}

int folder_count(const char *folder) {
  DIR *entries = opendir(folder);
  if (!entries) return -1;
  int count = -2; // "." and ".."
  while (readdir(entries)) count++;
  closedir(entries);
  return count;
}

bool folder_find(const Path *folder, int64_t state, int rank, Path *file) {
  char name[64];
  snprintf(name, sizeof name, "run*-state%09" PRId64 "-rank%d.ckpt", state, rank);
  glob_t matches;
  if (glob(folder_join(folder, name).text, 0, NULL, &matches) != 0) return false;
  const bool unique = matches.gl_pathc == 1;
  snprintf(file->text, sizeof file->text, "%s", matches.gl_pathv[0]);
  globfree(&matches);
  return unique;
}
