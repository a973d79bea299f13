#include "app/resume/search_files.h"

#include <errno.h>
#include <unistd.h>

#include "app/resume/search_limits.h"
#include "io/system/files.h"

static Path shelf_of(const char *folder) {
  return path_join(folder, "resume");
}

static bool has_optimizer_state(const char *folder) {
  return access(path_join(folder, OPTIMIZER_STATE).text, F_OK) == 0;
}

bool search_files_have_state(const char *folder) {
  return access(path_join(folder, SEARCH_STATE).text, F_OK) == 0;
}

// With the temporary files that a kill may have left.
static bool remove_state(const char *folder, Error *error) {
  return files_remove(path_join(folder, OPTIMIZER_TABLE FILES_TEMPORARY_SUFFIX).text, error) &&
         files_remove(path_join(folder, SEARCH_STATE FILES_TEMPORARY_SUFFIX).text, error) &&
         files_remove(path_join(folder, SEARCH_STATE).text, error) &&
         files_remove(path_join(folder, OPTIMIZER_STATE FILES_TEMPORARY_SUFFIX).text, error) &&
         files_remove(path_join(folder, OPTIMIZER_STATE).text, error);
}

bool search_files_absent(const char *folder, Error *error) {
  const bool has_search_state = search_files_have_state(folder);
  return (!has_search_state && !has_optimizer_state(folder)) ||
         error_set(error, ERROR_INPUT,
                   "%s belongs to no run in that folder; move it, or choose another --out",
                   path_join(folder, has_search_state ? SEARCH_STATE : OPTIMIZER_STATE).text);
}

bool search_files_clear_shelf(const char *folder, Error *error) {
  const Path shelf = shelf_of(folder);
  if (!has_optimizer_state(shelf.text)) return true;
  if (!remove_state(shelf.text, error)) return false;
  rmdir(shelf.text);
  return true;
}

bool search_files_remove(const char *folder, Error *error) {
  return remove_state(folder, error) && search_files_clear_shelf(folder, error);
}

bool search_files_move(const char *from, const char *to, Error *error) {
  return (!has_optimizer_state(from) ||
          files_replace(path_join(from, OPTIMIZER_STATE).text, path_join(to, OPTIMIZER_STATE).text,
                        error)) &&
         remove_state(from, error);
}

// The result is safe already, so a shelf that cannot be made is no failure.
bool search_files_shelve(const char *folder, Error *error) {
  const Path shelf = shelf_of(folder);
  if (has_optimizer_state(folder) && search_limits_ended(folder) &&
      files_make_folder(shelf.text, error))
    return search_files_move(folder, shelf.text, error);
  return remove_state(folder, error);
}

static bool print_copy(const void *path, FILE *copy) {
  FILE *original = fopen(path, "r");
  if (!original) return errno == ENOENT;
  for (int byte; (byte = getc(original)) != EOF;) putc(byte, copy);
  const bool read = !ferror(original);
  fclose(original);
  return read;
}

bool search_files_reopen(const char *from, const char *to, Error *error) {
  const Path shelf = shelf_of(from), table = path_join(from, OPTIMIZER_TABLE);
  if (!has_optimizer_state(shelf.text)) return true;
  if (!files_write(path_join(to, OPTIMIZER_TABLE).text, print_copy, table.text, error) ||
      !search_files_move(shelf.text, to, error))
    return false;
  rmdir(shelf.text);
  return true;
}
