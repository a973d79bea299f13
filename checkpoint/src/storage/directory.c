#include "storage/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// Whether the first `length` characters of the path end with a whole name. If so, copies them.
static bool level_at(const char *path, size_t length, char level[DIRECTORY_PATH_BYTES]) {
  if (path[length - 1] == '/' || (path[length] != '/' && path[length] != '\0')) return false;
  snprintf(level, DIRECTORY_PATH_BYTES, "%.*s", (int)length, path);
  return true;
}

Directory ckpt_directory_survey(const char *path) {
  char level[DIRECTORY_PATH_BYTES];
  struct stat status;
  size_t length = strlen(path);
  while (length > 0 && !(level_at(path, length, level) && lstat(level, &status) == 0)) length--;
  return (Directory){path, length};
}

bool ckpt_directory_make(const Directory *directory, Failure *failure) {
  const char *path = directory->path;
  char level[FILE_PATH_BYTES];
  for (size_t length = directory->existing_length + 1; length <= strlen(path); length++)
    if (level_at(path, length, level) && mkdir(level, 0777) != 0 && errno != EEXIST)
      return ckpt_fail_system(failure, "make the checkpoint directory", path);
  snprintf(level, sizeof level, "%s/.", path); // which a plain file does not have
  if (access(level, W_OK | X_OK) != 0)
    return ckpt_fail_system(failure, "write in the checkpoint directory", path);
  return true;
}

bool ckpt_directory_is_same(const Directory *directory, const Directory *other) {
  struct stat first, second;
  return stat(directory->path, &first) == 0 && stat(other->path, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

double ckpt_directory_free_bytes(const Directory *directory) {
  struct statvfs status;
  if (statvfs(directory->path, &status) != 0 || status.f_blocks == 0) return INFINITY;
  return (double)status.f_bavail * (double)status.f_frsize;
}

void ckpt_directory_sync(const Directory *directory) {
  const int descriptor = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

void ckpt_directory_unmake(const Directory *directory) {
  const char *path = directory->path;
  char level[DIRECTORY_PATH_BYTES];
  for (size_t length = strlen(path); length > directory->existing_length; length--) {
    if (!level_at(path, length, level)) continue;
    // Below "missing/.." lie directories that the survey could not see, and that may not be ours.
    if (strstr(level + directory->existing_length, "/../")) continue;
    rmdir(level);
  }
}
