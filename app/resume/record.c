#include "app/resume/record.h"

#include <unistd.h>

#include "app/json.h"
#include "app/results/results.h"

enum { RECORD_FORMAT = 1 };

bool record_exists(const char *folder) {
  // The name is a common one, and another program's JSON must not pass for ours.
  const Path path = path_join(folder, RESULTS_RECORD);
  json_t *root = json_load_file(path.text, 0, NULL);
  const bool exists = root ? json_object_get(root, "nekadj") != NULL : access(path.text, F_OK) == 0;
  json_decref(root);
  return exists;
}

// A path must come back exactly, so one that is not UTF-8 is stored as a list of its bytes.
static void set_path(json_t *object, const char *key, const char *path) {
  if (json_object_set_new(object, key, json_string(path)) == 0) return;
  for (const char *c = path; *c; c++) json_append(object, key, json_integer((unsigned char)*c));
}

static Path path_at(const json_t *object, const char *key) {
  Path path = path_of(json_text_at(object, key));
  const json_t *bytes = json_object_get(object, key);
  for (size_t i = 0; i < json_array_size(bytes) && i + 1 < sizeof path.text; i++) {
    path.text[i] = (char)json_integer_value(json_array_get(bytes, i));
    path.text[i + 1] = '\0';
  }
  return path;
}

bool record_read(const char *folder, Record *record, Error *error) {
  *record = (Record){0};
  const Path path = path_join(folder, RESULTS_RECORD);
  json_error_t cause;
  json_t *root = json_load_file(path.text, 0, &cause);
  if (!root) return error_set(error, ERROR_INPUT, "cannot read %s: %s", path.text, cause.text);
  const bool known = json_integer_value(json_object_get(root, "format")) == RECORD_FORMAT;
  if (known) {
    const json_t *stored = json_object_get(root, "checkpoints");
    Storage *storage = &record->storage;
    snprintf(storage->name, sizeof storage->name, "%s", json_text_at(stored, "name"));
    storage->directory = path_at(stored, "directory");
    storage->archive = path_at(stored, "archive");
    record->abandoned = json_is_true(json_object_get(root, "abandoned"));
    record->identity = json_incref(json_object_get(root, "identity"));
  } else {
    error_set(error, ERROR_INPUT, "%s is from nekadj %s, in a format that this version cannot read",
              path.text, json_text_at(root, "nekadj"));
  }
  json_decref(root);
  return known;
}

bool record_write(const char *folder, const Record *record, Error *error) {
  const Storage *storage = &record->storage;
  json_t *stored = json_object();
  json_set_text(stored, "name", storage->name);
  set_path(stored, "directory", storage->directory.text);
  set_path(stored, "archive", storage->archive.text);
  json_t *root =
      json_pack("{si ss sb so sO}", "format", RECORD_FORMAT, "nekadj", NEKADJ_VERSION, "abandoned",
                record->abandoned, "checkpoints", stored, "identity", record->identity);
  const bool written = files_write(path_join(folder, RESULTS_RECORD).text, json_print, root, error);
  json_decref(root);
  return written;
}
