#include "app/identity/identity_case.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "app/json.h"
#include "io/case/case_file_calls.h"
#include "io/case/case_keys.h"
#include "io/case/case_syntax.h"
#include "io/case/case_value.h"
#include "io/text/text.h"
#include "lib/case/case_text.h"

// Any other key, a new one included, must stay as it is for a run to be resumed. What
// numberOfBCFields changes has a digest.
static bool is_harmless(const CaseLine *line, const char *name) {
  static const char *const HARMLESS[] = {"GENERAL.wallTime",      "GENERAL.writeControl",
                                         "GENERAL.writeInterval", "GENERAL.writeDoublePrecision",
                                         "OUTPUT.format",         "OUTPUT.fields",
                                         "MESH.numberOfBCFields"};
  for (size_t i = 0; i < sizeof HARMLESS / sizeof *HARMLESS; i++)
    if (text_equal(name, HARMLESS[i])) return true;
  const CaseKey *key = case_keys_find(line->section, line->key);
  return (text_equal(line->section, "CHECKPOINT") && !text_equal(line->key, "tapePrecision")) ||
         (key && (key->use == KEY_IGNORED || key->use == KEY_FIXED || key->use == KEY_REPLACED));
}

// Whether a text is "@" or "name(@)", blanks aside.
static bool is_lone_file(const char *text) {
  const char *open = text + text_name_length(text);
  if (open == text) return strcmp(text, "@") == 0;
  int end = 0;
  sscanf(open, " ( @ )%n", &end);
  return end > 0 && !open[end];
}

// The data that files give have digests, so the files may move. What a sum does with them may not
// change. NULL if there is no memory.
static const char *without_paths(Pool *pool, const CaseLine *line, const char *name) {
  const char *rest = file_calls_replace(pool, line->value, '@');
  if (text_equal(name, "GENERAL.startFrom") || text_equal(name, "MESH.file") ||
      case_text_names_table(line->value) || (rest && is_lone_file(rest)))
    return "a file";
  return rest;
}

typedef struct {
  const CaseFile *file;
  json_t *given, *defaults;
} Collection;

static bool collect(void *context, const CaseLine *line, Error *error) {
  (void)error;
  const Collection *collection = context;
  if (!line->key) return true;
  char name[256];
  snprintf(name, sizeof name, "%s.%s", line->section, line->key);
  if (is_harmless(line, name) || case_file_is_dormant(collection->file, line->section, line->key))
    return true;
  const CaseKey *key = case_keys_find(line->section, line->key);
  const bool given = case_file_has(collection->file, line->section, line->key) &&
                     !(key && key->fallback && text_equal(key->fallback, line->value));
  Pool pool = {0};
  const char *value = without_paths(&pool, line, name);
  json_t *spelling = json_text(name);
  const int failed = !value || json_object_set_new(given ? collection->given : collection->defaults,
                                                   json_string_value(spelling), json_text(value));
  json_decref(spelling);
  pool_free(&pool);
  return !failed;
}

json_t *identity_of_case(const CaseFile *file) {
  char *text = case_text(file);
  if (!text) return NULL;
  json_t *keys = json_pack("{s{} s{}}", "given", "defaults");
  Collection collection = {file, json_object_get(keys, "given"), json_object_get(keys, "defaults")};
  Error error = {0};
  if (!case_syntax_parse("", text, strlen(text), collect, &collection, &error)) {
    json_decref(keys);
    keys = NULL;
  }
  free(text);
  return keys;
}

static bool read_number(const char *text, double *number) {
  char *end = NULL;
  *number = strtod(text, &end);
  return end > text && !*end;
}

// Blanks, letter case and the spelling of a plain number or a boolean do not count.
static bool mean_the_same(const char *a, const char *b) {
  double x = 0, y = 0;
  if (read_number(a, &x) && read_number(b, &y)) return x == y;
  if (text_truth(a) >= 0 && text_truth(a) == text_truth(b)) return true;
  for (;; a++, b++) {
    a = text_skip_blanks(a);
    b = text_skip_blanks(b);
    if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) return false;
    if (!*a) return true;
  }
}

static const char *const GROUPS[] = {"given", "defaults"};

static const char *find(const json_t *keys, const char *wanted) {
  for (int i = 0; i < 2; i++) {
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach(json_object_get(keys, GROUPS[i]), name, text) {
      if (text_equal(name, wanted)) return json_string_value(text);
    }
  }
  return NULL;
}

static bool is_in(const char *name, const char *section) {
  return text_equal_start(name, section, strlen(section)) && name[strlen(section)] == '.';
}

// Whether a key may differ at a resume: a search's limits, and the sections of other commands.
// Unlike the harmless keys, these are stored in run.json.
static bool may_change(const char *name, const char *command, bool finished) {
  if (is_in(name, "MODES"))
    return text_equal(name, "MODES.iterations") ||
           !(strstr(command, "growth") || strstr(command, "eigen") || strstr(command, "resolvent"));
  if (is_in(name, "STEADY"))
    return text_equal(name, "STEADY.iterations") ||
           (!finished && text_equal(name, "STEADY.tolerance")) || strcmp(command, "nekadj") == 0;
  if (text_equal(name, "OPTIMIZE.flow") && strstr(command, "check")) return false;
  return (is_in(name, "OPTIMIZE") || is_in(name, "BOUNDS")) &&
         (!strstr(command, "optimize") || text_equal(name, "OPTIMIZE.iterations") ||
          text_equal(name, "OPTIMIZE.tolerance"));
}

void identity_compare_cases(const json_t *stored, const json_t *now, const char *command,
                            bool finished, KeyChange report, void *context) {
  const char *name = NULL;
  json_t *text = NULL;
  for (int i = 0; i < 2; i++) json_object_foreach(json_object_get(now, GROUPS[i]), name, text) {
      const char *was = find(stored, name), *is = json_string_value(text);
      if ((was ? !mean_the_same(was, is) : i == 0) && !may_change(name, command, finished))
        report(context, name, was, is);
    }
  json_object_foreach(json_object_get(stored, "given"), name, text) {
    if (!find(now, name) && !may_change(name, command, finished))
      report(context, name, json_string_value(text), NULL);
  }
}
