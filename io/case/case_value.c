// Looking values up, and those that are words: keywords, lists and paths.
#include "io/case/case_value.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "io/case/case_private.h"
#include "io/text/spelling.h"
#include "io/text/text.h"

CaseValue case_value_or(CaseFile *file, const char *section, const char *key,
                        const char *fallback) {
  const CaseEntry *entry = case_entry_find(file, section, key);
  if (!entry && fallback) entry = case_entry_add(file, section, key, fallback);
  return (CaseValue){file, section, key, entry ? entry->text : NULL};
}

CaseValue case_value(CaseFile *file, const char *section, const char *key) {
  const CaseKey *known = case_keys_find(section, key);
  return case_value_or(file, section, key, known ? known->fallback : NULL);
}

bool case_value_refuse(CaseValue value, Error *error, const char *format, ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  return case_file_refuse(value.file, value.section, value.key, error, "%s: %s", value.key, cause);
}

bool case_value_require(CaseValue value, Error *error) {
  // A text is also NULL if there was no memory for it.
  if (!pool_check(&value.file->pool, error)) return false;
  return value.text || case_file_refuse(value.file, value.section, value.key, error,
                                        "missing key '%s' in [%s]", value.key, value.section);
}

bool case_value_require_one(CaseValue asker, CaseValue first, CaseValue second, Error *error) {
  if (first.text && second.text)
    return case_value_refuse(second, error, "'%s' is given too; keep one of them", first.key);
  return first.text || second.text ||
         case_value_refuse(asker, error, "needs '%s' or '%s' in [%s]", first.key, second.key,
                           first.section);
}

bool case_value_is(CaseValue value, const char *keyword) {
  return value.text && text_equal(value.text, keyword);
}

bool case_value_boolean(CaseValue value, bool *truth, Error *error) {
  if (!case_value_require(value, error)) return false;
  const int meaning = text_truth(value.text);
  *truth = meaning == 1;
  return meaning >= 0 || case_value_refuse(value, error, "expected yes or no, not '%.*s'",
                                           text_excerpt(value.text), value.text);
}

bool case_value_choice(CaseValue value, const Choice *choices, int *chosen, Error *error) {
  if (!case_value_require(value, error)) return false;
  const Choice *match = choices;
  while (match->name && !text_equal(match->name, value.text)) match++;
  if (match->name) {
    *chosen = match->value;
    return true;
  }
  Spelling spelling = {.word = value.text};
  char list[256] = "";
  for (const Choice *choice = choices; choice->name; choice++) {
    spelling_consider(&spelling, choice->name);
    text_append(list, sizeof list, "%s%s", list[0] ? ", " : "", choice->name);
  }
  return case_value_refuse(value, error, "'%.*s' is not one of %s%s", text_excerpt(value.text),
                           value.text, list, spelling.hint);
}

static CaseValue part_of(CaseValue value, const char *start, size_t length) {
  value.text = text_trimmed(&value.file->pool, start, length);
  return value;
}

bool case_value_list(CaseValue value, int *count, const CaseValue **items, Error *error) {
  if (!case_value_require(value, error)) return false;
  *count = 1;
  for (const char *c = value.text + text_item_length(value.text); *c; c += text_item_length(c)) {
    ++*count;
    c++;
  }
  CaseValue *parts = pool_take(&value.file->pool, (size_t)*count, sizeof *parts);
  const char *rest = value.text;
  for (int i = 0; parts && i < *count; i++) {
    const size_t length = text_item_length(rest);
    parts[i] = part_of(value, rest, length);
    if (parts[i].text && !parts[i].text[0])
      return case_value_refuse(value, error, "value %d of the list is missing", i + 1);
    rest += length + 1;
  }
  *items = parts;
  return pool_check(&value.file->pool, error);
}

bool case_value_call(CaseValue value, CaseValue *name, CaseValue *arguments, Error *error) {
  if (!case_value_require(value, error)) return false;
  const size_t length = strlen(value.text), open = strcspn(value.text, "(");
  *name = part_of(value, value.text, open);
  *arguments = (CaseValue){value.file, value.section, value.key, NULL};
  if (open < length) {
    if (value.text[length - 1] != ')')
      return case_value_refuse(value, error, "'%.*s' must end with ')'", text_excerpt(value.text),
                               value.text);
    *arguments = part_of(value, value.text + open + 1, length - open - 2);
  }
  return pool_check(&value.file->pool, error);
}

// The value's text is a path that starts at `offset` in the text of its key.
static bool anchor_path(CaseValue value, size_t offset, const char **path, Error *error) {
  *path = value.text;
  if (value.text[0] == '/') return true;
  CaseFile *file = value.file;
  char here[PATH_MAX] = "";
  if (file->path[0] != '/' && !getcwd(here, sizeof here))
    return case_value_refuse(value, error, "cannot find the current folder: %s", strerror(errno));
  const char *slash = strrchr(file->path, '/');
  const char *folder = pool_format(&file->pool, "%s%s%.*s", here, here[0] && here[1] ? "/" : "",
                                   slash ? (int)(slash + 1 - file->path) : 0, file->path);
  if (!folder) return pool_check(&file->pool, error);
  *path = pool_format(&file->pool, "%s%s", folder, value.text);
  // The case as it was run must mean the same from any folder.
  CaseEntry *entry = case_entry_find(file, value.section, value.key);
  const char *whole =
      pool_format(&file->pool, "%.*s%s%s", (int)offset, entry->text, folder, entry->text + offset);
  if (whole) entry->text = whole;
  return pool_check(&file->pool, error);
}

bool case_value_path(CaseValue value, const char **path, Error *error) {
  return case_value_require(value, error) && anchor_path(value, 0, path, error);
}

bool case_value_field_name(CaseValue value, size_t offset, FieldName *name, Error *error) {
  if (!case_value_require(value, error)) return false;
  const char *colon = NULL;
  for (const char *c = strstr(value.text, ":/"); c; c = strstr(c + 1, ":/")) colon = c;
  name->dataset = colon ? colon + 1 : NULL;
  if (colon) value = part_of(value, value.text, (size_t)(colon - value.text));
  if (!case_value_require(value, error)) return false;
  if (!value.text[0]) return case_value_refuse(value, error, "the file's name is missing");
  return anchor_path(value, offset, &name->path, error);
}
