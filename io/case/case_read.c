// Making a CaseFile: its lines, then the overrides, then the checks of what is left.
#include <errno.h>
#include <string.h>

#include "base/parallel.h"
#include "io/case/case_private.h"
#include "io/case/case_syntax.h"
#include "io/text/text.h"

enum { MEBIBYTE = 1 << 20, LARGEST_FILE = 16 * MEBIBYTE };

// Such a section is the user's own.
static bool is_private(const char *section) {
  return section[0] == '_';
}

static bool is_refused(const char *section) {
  Error unsaid;
  return !case_keys_check_section(section, &unsaid);
}

// A section that is refused gets one entry with an empty key, so that it is reported in its turn.
static bool take_line(void *context, const CaseLine *line, Error *error) {
  CaseFile *file = context;
  const char *section = line->section, *key = line->key ? line->key : "";
  if (!section[0] && line->key) {
    if (!text_equal(key, "parVersion"))
      return error_set(error, ERROR_INPUT, "'%s' comes before any [SECTION]", key);
    section = "GENERAL";
  }
  const bool kept = line->key ? !is_refused(section) : is_refused(section);
  if (is_private(section) || !kept) return true;
  const CaseEntry *earlier = line->key ? case_entry_find(file, section, key) : NULL;
  if (earlier)
    return error_set(error, ERROR_INPUT, "duplicate key '%s' in [%s]; it is also on line %d", key,
                     section, earlier->line);
  CaseEntry *entry = case_entry_add(file, section, key, line->key ? line->value : "");
  if (entry) entry->line = line->number;
  return pool_check(&file->pool, error);
}

// A value copied from a case file may still have its quotes.
static char *unquoted(char *text) {
  const size_t length = strlen(text);
  if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0]) return text;
  text[length - 1] = '\0';
  return text + 1;
}

static bool apply_override(CaseFile *file, const char *override, Error *error) {
  const char *dot = strchr(override, '.'), *equals = strchr(override, '=');
  if (!dot || !equals || dot > equals || strpbrk(override, "\r\n"))
    return error_set(error, ERROR_INPUT, "expected SECTION.key=value, on one line");
  const char *section = text_trimmed(&file->pool, override, (size_t)(dot - override));
  const char *key = text_trimmed(&file->pool, dot + 1, (size_t)(equals - dot - 1));
  char *text = text_trimmed(&file->pool, equals + 1, strlen(equals + 1));
  if (!section || !key || !text) return pool_check(&file->pool, error);
  if (is_private(section)) return true;
  if (!case_keys_check_section(section, error)) return false;
  // The case is written out as it ran, and must read back.
  if (strpbrk(key, ":#;") || key[0] == '[')
    return error_set(error, ERROR_INPUT, "a key cannot hold ':', '#' or ';', or start with '['%s",
                     text_equal(section, "BOUNDARY")
                         ? "; call a boundary of such a name by its ID, as in 'id3'"
                         : "");
  text = unquoted(text);
  CaseEntry *entry = case_entry_find(file, section, key);
  if (!text[0]) {
    if (!entry) return case_keys_check_name(section, key, error);
    case_entry_remove(file, entry);
    return true;
  }
  if (!entry) entry = case_entry_add(file, section, key, text);
  if (entry) {
    entry->text = text;
    entry->override = pool_format(&file->pool, "%s", override);
  }
  return pool_check(&file->pool, error);
}

static bool check_entry(const CaseEntry *entry, Error *error) {
  if (!case_keys_check_section(entry->section, error) ||
      !case_keys_check_name(entry->section, entry->key, error))
    return false;
  if (!entry->text[0]) return error_set(error, ERROR_INPUT, "%s: a value is missing", entry->key);
  return case_keys_check_value(entry->known, entry->text, error);
}

static void name_briefly(const CaseEntry *entry, char *list, size_t size) {
  char item[128];
  snprintf(item, sizeof item, entry->key[0] ? "%.40s" : "[%.40s]",
           entry->key[0] ? entry->key : entry->section);
  if (entry->line) text_append(item, sizeof item, " (line %d)", entry->line);
  static const char CUT[] = ", ...";
  if (strstr(list, CUT)) return;
  if (strlen(list) + strlen(", ") + strlen(item) + sizeof CUT <= size)
    text_append(list, size, "%s%s", list[0] ? ", " : "", item);
  else
    text_append(list, size, "%s", CUT);
}

// One message has a line for each fault. Those that find no room are counted, and named briefly.
static bool check_entries(const CaseFile *file, Error *error) {
  char others[400] = "";
  const size_t room = sizeof error->message - sizeof others - sizeof "\nand 2147483647 more: ";
  int told = 0, untold = 0;
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next) {
    Error fault;
    if (check_entry(entry, &fault)) continue;
    case_entry_locate(file, entry, &fault);
    if (told == 0) {
      *error = fault;
      told++;
    } else if (untold == 0 && strlen(error->message) + strlen(fault.message) < room) {
      error_suffix(error, "\n%s", fault.message);
      told++;
    } else {
      name_briefly(entry, others, sizeof others);
      untold++;
    }
  }
  if (untold > 0) error_suffix(error, "\nand %d more: %s", untold, others);
  return told == 0;
}

// Keys are judged last, so that an override can remove one that would be refused.
static bool fill(CaseFile *file, const char *text, size_t size, int override_count,
                 const char *const *overrides, Error *error) {
  if (!case_syntax_parse(file->path, text, size, take_line, file, error)) return false;
  for (int i = 0; i < override_count; i++)
    if (!apply_override(file, overrides[i], error))
      return case_entry_locate(file, &(CaseEntry){.override = overrides[i]}, error);
  return check_entries(file, error) && case_scope_build(file, error) &&
         case_parameters_resolve(file, error);
}

bool case_file_parse(const char *path, const char *text, size_t size, int override_count,
                     const char *const *overrides, CaseFile **file, Error *error) {
  Pool pool = {0};
  *file = pool_take(&pool, 1, sizeof **file);
  if (!*file) return pool_check(&pool, error);
  (*file)->path = pool_format(&pool, "%s", path);
  (*file)->pool = pool;
  if (pool_check(&pool, error) && fill(*file, text, size, override_count, overrides, error))
    return true;
  case_file_destroy(file);
  return false;
}

// The text has room for one byte more than the largest file.
static bool load(const char *path, char *text, int *size, Error *error) {
  FILE *stream = fopen(path, "rb");
  if (!stream) return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
  *size = (int)fread(text, 1, LARGEST_FILE + 1, stream);
  const int cause = ferror(stream) ? errno : 0;
  fclose(stream);
  if (cause) return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(cause));
  return *size <= LARGEST_FILE ||
         error_set(error, ERROR_INPUT, "%s: a case file may have at most %d MiB", path,
                   LARGEST_FILE / MEBIBYTE);
}

bool case_file_load(MPI_Comm comm, const char *path, Pool *pool, CaseText *text, Error *error) {
  Pool scratch = {0};
  char *room = pool_take(&scratch, LARGEST_FILE + 1, 1), *bytes = NULL;
  int size = 0;
  bool loaded = pool_agree(&scratch, comm, error) &&
                error_agree(comm, parallel_rank(comm) > 0 || load(path, room, &size, error), error);
  if (loaded) {
    MPI_Bcast(&size, 1, MPI_INT, 0, comm);
    MPI_Bcast(room, size, MPI_CHAR, 0, comm);
    bytes = pool_take(pool, size + 1, 1);
    if (bytes) memcpy(bytes, room, size);
    loaded = pool_agree(pool, comm, error);
  }
  pool_free(&scratch);
  *text = (CaseText){bytes, (size_t)size};
  return loaded;
}

bool case_file_parse_together(MPI_Comm comm, const char *path, CaseText text, int override_count,
                              const char *const *overrides, CaseFile **file, Error *error) {
  const bool parsed =
      case_file_parse(path, text.bytes, text.size, override_count, overrides, file, error);
  if (error_agree(comm, parsed, error)) return true;
  case_file_destroy(file);
  return false;
}

bool case_file_read(MPI_Comm comm, const char *path, int override_count,
                    const char *const *overrides, CaseFile **file, Error *error) {
  *file = NULL;
  Pool pool = {0};
  CaseText text;
  const bool read =
      case_file_load(comm, path, &pool, &text, error) &&
      case_file_parse_together(comm, path, text, override_count, overrides, file, error);
  pool_free(&pool);
  return read;
}
