// The entries of a case file: finding them, naming their places, and printing them.
#include "io/case/case_file.h"

#include <search.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "io/case/case_private.h"
#include "io/case/case_syntax.h"
#include "io/system/files.h"
#include "io/text/text.h"

static int compare_entries(const void *left, const void *right) {
  const CaseEntry *a = left, *b = right;
  const int order = strcasecmp(a->key, b->key);
  return order != 0 ? order : strcasecmp(a->section, b->section);
}

CaseEntry *case_entry_find(const CaseFile *file, const char *section, const char *key) {
  const CaseEntry wanted = {.section = section, .key = key};
  CaseEntry *const *found = tfind(&wanted, &file->entry_tree, compare_entries);
  return found ? *found : NULL;
}

CaseEntry *case_entry_add(CaseFile *file, const char *section, const char *key, const char *text) {
  CaseEntry *entry = pool_take(&file->pool, 1, sizeof *entry);
  if (!entry) return NULL;
  entry->section = pool_format(&file->pool, "%s", section);
  entry->key = pool_format(&file->pool, "%s", key);
  entry->text = pool_format(&file->pool, "%s", text);
  entry->known = case_keys_find(section, key);
  if (!entry->section || !entry->key || !entry->text) return NULL;
  if (!tsearch(entry, &file->entry_tree, compare_entries)) {
    file->pool.refused_bytes = sizeof *entry; // callers look there
    return NULL;
  }
  *(file->entries ? file->entries_end : &file->entries) = entry;
  file->entries_end = &entry->next;
  return entry;
}

void case_entry_remove(CaseFile *file, const CaseEntry *entry) {
  CaseEntry **link = &file->entries;
  while (*link != entry) link = &(*link)->next;
  *link = entry->next;
  if (!*link) file->entries_end = link;
  tdelete(entry, &file->entry_tree, compare_entries);
}

bool case_entry_locate(const CaseFile *file, const CaseEntry *entry, Error *error) {
  if (entry && entry->override)
    return error_prefix(error, "--set %.*s: ", text_excerpt(entry->override), entry->override);
  if (entry && entry->line) return error_prefix(error, "%s:%d: ", file->path, entry->line);
  return error_prefix(error, "%s: ", file->path);
}

// As opposed to a default.
static bool is_given_in(const CaseEntry *entry, const char *section) {
  return (entry->line || entry->override) && text_equal(entry->section, section);
}

bool case_file_has(const CaseFile *file, const char *section, const char *key) {
  if (!key) return case_file_key(file, section, 0) != NULL;
  const CaseEntry *entry = case_entry_find(file, section, key);
  return entry && is_given_in(entry, section);
}

bool case_file_is_dormant(const CaseFile *file, const char *section, const char *key) {
  const CaseSwitch *row = case_keys_find_switch(section, key);
  if (!row) return false;
  const CaseEntry *entry = case_entry_find(file, section, row->name);
  return !entry || case_keys_means_off(entry->text);
}

const char *case_file_key(const CaseFile *file, const char *section, int index) {
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next)
    if (is_given_in(entry, section) && index-- == 0) return entry->key;
  return NULL;
}

static bool opens_section(const CaseFile *file, const CaseEntry *entry) {
  const CaseEntry *first = file->entries;
  while (!text_equal(first->section, entry->section)) first = first->next;
  return first == entry;
}

const char *case_file_section(const CaseFile *file, const char *prefix, int index) {
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next)
    if (text_equal_start(entry->section, prefix, strlen(prefix)) && opens_section(file, entry) &&
        index-- == 0)
      return entry->section;
  return NULL;
}

static int length_without_ending(const char *path) {
  const char *dot = strrchr(path, '.');
  return (int)(dot && text_equal(dot, ".par") ? (size_t)(dot - path) : strlen(path));
}

const char *case_path_stem(Pool *pool, const char *path) {
  const char *name = path_name(path);
  return pool_format(pool, "%.*s", length_without_ending(name), name);
}

const char *case_file_stem(CaseFile *file) {
  return case_path_stem(&file->pool, file->path);
}

bool case_file_blame(const CaseFile *file, const char *section, const char *key, Error *error) {
  error_prefix(error, "%s: ", key);
  return case_entry_locate(file, case_entry_find(file, section, key), error);
}

bool case_file_refuse(const CaseFile *file, const char *section, const char *key, Error *error,
                      const char *format, ...) {
  // The arguments may include the error's own message.
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  error_set(error, ERROR_INPUT, "%s", cause);
  return case_entry_locate(file, key ? case_entry_find(file, section, key) : NULL, error);
}

void case_file_note_ignored(const CaseFile *file, Log *log) {
  char list[1024] = "";
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next) {
    const CaseKey *key = entry->known;
    const bool unserved = !key->fallback && case_file_is_dormant(file, entry->section, entry->key);
    if (key->use == KEY_IGNORED || unserved)
      text_append(list, sizeof list, "%s%s.%s", list[0] ? ", " : "",
                  strchr(key->section, '#') ? entry->section : key->section, entry->key);
  }
  if (list[0]) log_line(log, "note: ignoring keys that cannot change the answer: %s", list);
}

void case_file_warn_of_nek5000(const CaseFile *file, Log *log) {
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next) {
    Error notice;
    if (!case_keys_is_replaced(entry->known, entry->text, &notice)) continue;
    case_entry_locate(file, entry, &notice);
    log_warning(log, "%s", notice.message);
  }
  const Path code = path_format("%.*s.usr", length_without_ending(file->path), file->path);
  if (log->speaks && access(code.text, F_OK) == 0)
    log_warning(log,
                "%s is not read; whatever it sets, such as the mesh's scale, a flow rate, or "
                "initial and boundary values, must be given in the case",
                code.text);
}

// Prints the entries of a section that have these rows of the table. Returns whether there are any.
static bool print_section(const CaseFile *file, const char *section, const CaseKey *first,
                          const CaseKey *end, bool follows, FILE *stream) {
  bool begun = false;
  for (const CaseKey *key = first; key < end; key++)
    for (const CaseEntry *entry = file->entries; entry; entry = entry->next) {
      if (entry->known != key || !text_equal(entry->section, section)) continue;
      if (!begun) fprintf(stream, "%s[%s]\n", follows ? "\n" : "", section);
      begun = true;
      fprintf(stream, "%s = ", text_equal(key->name, entry->key) ? key->name : entry->key);
      case_syntax_print_value(entry->text, stream);
      fputc('\n', stream);
    }
  return begun;
}

void case_file_print(const CaseFile *file, FILE *stream) {
  const CaseKey *const last = CASE_KEYS + CASE_KEY_COUNT;
  bool printed = false;
  for (const CaseKey *first = CASE_KEYS, *end = first; first < last; first = end) {
    while (end < last && strcmp(end->section, first->section) == 0) end++;
    const char *digits = strstr(first->section, "##");
    for (const CaseEntry *entry = file->entries; entry && strchr(first->section, '*');
         entry = entry->next)
      if (case_keys_match(first->section, entry->section) && opens_section(file, entry))
        printed |= print_section(file, entry->section, first, end, printed, stream);
    if (!digits) printed |= print_section(file, first->section, first, end, printed, stream);
    for (int number = 0; digits && number < 100; number++) {
      char section[64];
      snprintf(section, sizeof section, "%.*s%02d%s", (int)(digits - first->section),
               first->section, number, digits + 2);
      if (case_file_has(file, section, NULL))
        printed |= print_section(file, section, first, end, printed, stream);
    }
  }
}

void case_file_destroy(CaseFile **file) {
  if (!*file) return;
  for (const CaseEntry *entry = (*file)->entries; entry; entry = entry->next)
    tdelete(entry, &(*file)->entry_tree, compare_entries);
  pool_free(&(*file)->pool);
  *file = NULL;
}
