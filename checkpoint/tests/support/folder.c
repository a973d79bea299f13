#include "support/folder.h"

#include <dirent.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

int folder_list(const Path *folder, const char *pattern, Path files[FOLDER_LIMIT]) {
  glob_t matches;
  if (glob(folder_join(folder, pattern).text, 0, NULL, &matches) != 0) return 0;
  const int count = (int)matches.gl_pathc;
  for (int i = 0; i < count && i < FOLDER_LIMIT; i++)
    snprintf(files[i].text, sizeof files[i].text, "%s", matches.gl_pathv[i]);
  globfree(&matches);
  return count;
}

int64_t folder_bytes(const Path *folder, const char *pattern) {
  glob_t matches;
  struct stat status;
  int64_t bytes = 0;
  if (glob(folder_join(folder, pattern).text, 0, NULL, &matches) != 0) return 0;
  for (size_t i = 0; i < matches.gl_pathc; i++)
    if (stat(matches.gl_pathv[i], &status) == 0) bytes += status.st_size;
  globfree(&matches);
  return bytes;
}

void folder_remove(const Path *folder) {
  Path files[FOLDER_LIMIT];
  while (folder_list(folder, "*", files) > 0 && unlink(files[0].text) == 0) continue;
  rmdir(folder->text);
}

Bytes file_load(const Path *file) {
  Bytes bytes = {0};
  FILE *stream = fopen(file->text, "rb");
  if (!stream) abort();
  bytes.bytes = fread(bytes.data, 1, sizeof bytes.data, stream);
  if (bytes.bytes == sizeof bytes.data || fclose(stream) != 0) abort();
  return bytes;
}

void file_save(const Path *file, const void *data, size_t bytes) {
  FILE *stream = fopen(file->text, "wb");
  if (!stream || fwrite(data, 1, bytes, stream) != bytes || fclose(stream) != 0) abort();
}

void file_flip(const Path *file, int64_t offset) {
  FILE *stream = fopen(file->text, "r+b");
  if (!stream || fseek(stream, offset, SEEK_SET) != 0) abort();
  const int byte = getc(stream);
  if (fseek(stream, offset, SEEK_SET) != 0 || putc(byte ^ 1, stream) == EOF || fclose(stream) != 0)
    abort();
}

bool folder_find(const Path *folder, int64_t state, int rank, Path *file) {
  char name[64];
  snprintf(name, sizeof name, "run*-state%09" PRId64 "-rank%d.ckpt", state, rank);
  Path files[FOLDER_LIMIT];
  if (folder_list(folder, name, files) != 1) return false;
  *file = files[0];
  return true;
}
