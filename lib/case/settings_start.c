// startFrom: the name of a field file, and Nek5000's options after it.
#include <string.h>

#include "io/fields/field_read.h"
#include "io/text/text.h"
#include "lib/case/settings_readers.h"

// Where the last word of the text's first `end` characters starts, or 0 if it is the only one.
// nekRS puts a '+' before an option.
static size_t last_word(const char *text, size_t end) {
  while (end > 0 && !text_is_blank(text[end - 1]) &&
         !(text[end - 1] == '+' && text_is_letter(text[end])))
    end--;
  return end;
}

// A name may hold blanks, so options are taken from the end, for as long as they look like options.
static bool split_options(Settings *settings, CaseValue *name, CaseValue *time, Error *error) {
  Pool *pool = &settings->pool;
  bool lists_fields = false, lists_velocity = false, lists_temperature = false;
  for (size_t start = 0; (start = last_word(name->text, strlen(name->text))) > 0;) {
    const char *word = name->text + start;
    if (text_equal(word, "int")) {
      settings->start.interpolated = true;
    } else if (text_equal_start(word, "time=", strlen("time="))) {
      if (time->text) return case_value_refuse(*name, error, "'time=' is given twice");
      time->text = word + strlen("time=");
    } else if (word[0] && !word[strspn(word, "XUVPTxuvpt")]) {
      lists_fields = true;
      lists_velocity |= strpbrk(word, "UVuv") != NULL;
      lists_temperature |= strpbrk(word, "Tt") != NULL;
    } else {
      break;
    }
    name->text = text_trimmed(pool, name->text, start - 1);
    if (!name->text) return pool_check(pool, error);
  }
  settings->start_skips_temperature = lists_fields && !lists_temperature;
  return !lists_fields || lists_velocity ||
         case_value_refuse(*name, error, "the fields after the name must include the velocity, U");
}

bool settings_open_start(Settings *settings, bool reads, Error *error) {
  CaseValue name = case_value(settings->file, "GENERAL", "startFrom"), time = name;
  if (!name.text || case_value_is(name, "0")) return true; // as in Nek5000
  time.text = NULL;
  double *start_time = &settings->stepping.start_time;
  if (!split_options(settings, &name, &time, error) ||
      !case_value_field_name(name, 0, &settings->start, error))
    return false;
  if (reads && !field_read_time(settings->start, start_time, error))
    return case_file_blame(settings->file, name.section, name.key, error);
  return !time.text || case_value_number(time, start_time, error);
}
