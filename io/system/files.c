#include "io/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Path path_format(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

Path path_of(const char *text) {
  return path_format("%s", text);
}

Path path_join(const char *folder, const char *name) {
  return path_format("%s/%s", folder, name);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

Path path_temporary(const char *path) {
  return path_format("%s" FILES_TEMPORARY_SUFFIX, path);
}

static Path parent_of(const char *path) {
  Path copy = path_of(path);
  return path_of(dirname(copy.text));
}

bool files_fail(Error *error, const char *action, const char *path, int cause) {
  return error_set(error, ERROR_RUN, "cannot %s %s: %s", action, path, strerror(cause));
}

static bool make_one_folder(const char *path, Error *error) {
  if (mkdir(path, 0777) == 0) return true;
  const int cause = errno == EEXIST ? ENOTDIR : errno;
  struct stat status;
  return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
         files_fail(error, "make the folder", path, cause);
}

bool files_make_folder(const char *path, Error *error) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    if (slash > path &&
        !make_one_folder(path_format("%.*s", (int)(slash - path), path).text, error))
      return false;
  return make_one_folder(path, error);
}

static dev_t device_of(const char *path) {
  Path nearest = path_of(path);
  struct stat status = {0};
  while (stat(nearest.text, &status) != 0) {
    const Path parent = parent_of(nearest.text);
    if (!strcmp(parent.text, ".") || !strcmp(parent.text, "/"))
      return stat(parent.text, &status) == 0 ? status.st_dev : 0;
    nearest = parent;
  }
  return status.st_dev;
}

bool files_share_a_disk(const char *a, const char *b) {
  return device_of(a) == device_of(b);
}

static bool sync_path(const char *path, Error *error) {
  const int descriptor = open(path, O_RDONLY);
  if (descriptor < 0) return files_fail(error, "open", path, errno);
  // EINVAL comes from file systems that cannot sync a folder.
  const bool synced =
      fsync(descriptor) == 0 || errno == EINVAL || files_fail(error, "write", path, errno);
  close(descriptor);
  return synced;
}

bool files_replace(const char *temporary, const char *path, Error *error) {
  return sync_path(temporary, error) &&
         (rename(temporary, path) == 0 || files_fail(error, "replace", path, errno)) &&
         sync_path(parent_of(path).text, error);
}

// Returns zero, or the errno value of the failure.
static int print_file(const char *path, bool (*print)(const void *context, FILE *stream),
                      const void *context) {
  FILE *stream = fopen(path, "w");
  if (!stream) return errno;
  errno = 0;
  const bool printed = print(context, stream) && !ferror(stream);
  const int cause = errno ? errno : EIO;
  if (fclose(stream) != 0) return errno;
  return printed ? 0 : cause;
}

bool files_write(const char *path, bool (*print)(const void *context, FILE *stream),
                 const void *context, Error *error) {
  const Path temporary = path_temporary(path);
  const int cause = print_file(temporary.text, print, context);
  const bool written =
      cause ? files_fail(error, "write", path, cause) : files_replace(temporary.text, path, error);
  if (!written) unlink(temporary.text);
  return written;
}

bool files_read(const char *path, Pool *pool, const char **data, size_t *size, Error *error) {
  FILE *stream = fopen(path, "rb");
  if (!stream) return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
  struct stat status;
  int cause = fstat(fileno(stream), &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
  char *bytes = cause ? NULL : pool_take(pool, (size_t)status.st_size, 1);
  *data = bytes;
  *size = bytes ? fread(bytes, 1, (size_t)status.st_size, stream) : 0;
  if (ferror(stream)) cause = errno;
  fclose(stream);
  return cause ? error_set(error, ERROR_INPUT, "%s: %s", path, strerror(cause))
               : pool_check(pool, error);
}

bool files_remove(const char *path, Error *error) {
  return unlink(path) == 0 || errno == ENOENT || files_fail(error, "remove", path, errno);
}
