// [OBJECTIVE], [TERM_NAME] and [CONSTRAINTS]: which terms there are, and an order in which each
// follows those that it uses.
#include "io/case/case_terms.h"
#include "io/text/text.h"
#include "lib/case/settings_readers.h"

enum { UNSEEN = -1, WAITING = -2 };

// The sections are numbered as the case's terms are, and [OBJECTIVE] follows them.
typedef struct {
  Settings *settings;
  int count;   // of named terms
  int *places; // [section]: its index in the goal, once it has one
  Term *terms;
  int awaited[MAX_TERMS]; // [section]: the one that it waits for
} Reader;

static const char *section_of(const Reader *reader, int number) {
  return number < reader->count ? case_file_section(reader->settings->file, TERM_PREFIX, number)
                                : "OBJECTIVE";
}

static bool refuse_circle(const Reader *reader, int start, Error *error) {
  CaseFile *file = reader->settings->file;
  char chain[1024] = "";
  int number = start;
  do {
    text_append(chain, sizeof chain, "%s -> ", case_term_name(file, number));
    number = reader->awaited[number];
  } while (number != start);
  return case_value_refuse(case_value(file, section_of(reader, start), "value"), error,
                           "the term '%s' is circular, as it depends on itself: %s%s",
                           case_term_name(file, start), chain, case_term_name(file, start));
}

static bool stands_alone(CaseValue value, Error *error) {
  const char *key = NULL;
  for (int i = 0; (key = case_file_key(value.file, value.section, i)) != NULL; i++)
    if (!text_equal(key, value.key))
      return case_value_refuse(
          case_value(value.file, value.section, key), error,
          "it has no meaning beside 'value'; move it to a section [" TERM_PREFIX "NAME]");
  return true;
}

static bool visit(Reader *reader, int number, Error *error);

// NOLINTBEGIN(misc-no-recursion): no deeper than there are terms

static bool read_formula(Reader *reader, int number, CaseValue value, Term *term, Error *error) {
  CaseTermFormula *formula = NULL;
  if (!stands_alone(value, error) ||
      !case_value_term_formula(value, reader->places, &formula, error))
    return false;
  term->formula = (TermFormula){case_term_formula_evaluate, case_term_formula_transpose, formula};
  term->timing = AT_START;
  for (int used = 0; used < reader->count; used++) {
    if (!case_term_formula_uses(formula, used)) continue;
    reader->awaited[number] = used;
    if (!visit(reader, used, error)) return false;
    if (reader->terms[reader->places[used]].timing != AT_START) term->timing = AT_END;
  }
  return true;
}

static bool visit(Reader *reader, int number, Error *error) {
  Settings *settings = reader->settings;
  if (reader->places[number] != UNSEEN)
    return reader->places[number] != WAITING || refuse_circle(reader, number, error);
  reader->places[number] = WAITING;
  const char *section = section_of(reader, number);
  const CaseValue value = case_value(settings->file, section, "value");
  Term term = {.name = number < reader->count ? case_term_name(settings->file, number) : NULL};
  if (value.text && !read_formula(reader, number, value, &term, error)) return false;
  const int index = reader->places[number] = settings->goal.term_count++;
  reader->terms[index] = term;
  settings->term_sources[index].section = section;
  return value.text || settings_read_term(settings, index, &reader->terms[index], error);
}

// NOLINTEND(misc-no-recursion)

static bool read_constraints(Reader *reader, Error *error) {
  Settings *settings = reader->settings;
  int *terms = pool_take(&settings->pool, reader->count, sizeof *terms);
  Range *limits = pool_take(&settings->pool, reader->count, sizeof *limits);
  if (!pool_check(&settings->pool, error)) return false;
  settings->formulation.constrained = terms;
  settings->formulation.limits = limits;
  const char *key = NULL;
  for (int i = 0; (key = case_file_key(settings->file, "CONSTRAINTS", i)) != NULL; i++) {
    const CaseValue value = case_value(settings->file, "CONSTRAINTS", key);
    int number = 0;
    if (!case_term_of_key(value, &number, error) || !case_value_range(value, &limits[i], error) ||
        !visit(reader, number, error))
      return false;
    terms[settings->formulation.constraint_count++] = reader->places[number];
  }
  return true;
}

// A term that nothing uses is most likely one that was forgotten.
static bool check_use(const Reader *reader, Error *error) {
  const CaseFile *file = reader->settings->file;
  for (int number = 0; number < reader->count; number++) {
    const char *section = section_of(reader, number);
    if (reader->places[number] == UNSEEN)
      return case_file_refuse(
          file, section, case_file_key(file, section, 0), error,
          "the term '%s' is unused: neither [OBJECTIVE] value nor [CONSTRAINTS] "
          "needs it; use it, or start its section's name with '_'",
          case_term_name(file, number));
  }
  return true;
}

bool settings_read_objective(Settings *settings, Error *error) {
  Pool *pool = &settings->pool;
  const int count = case_term_count(settings->file);
  if (count >= MAX_TERMS)
    return case_file_refuse(settings->file, "OBJECTIVE", "value", error,
                            "a case may have at most %d terms, and this one has %d", MAX_TERMS - 1,
                            count);
  Reader reader = {settings, count, pool_take(pool, count + 1, sizeof(int)),
                   .terms = pool_take(pool, count + 1, sizeof(Term))};
  settings->term_sources = pool_take(pool, count + 1, sizeof *settings->term_sources);
  if (!pool_check(pool, error)) return false;
  settings->goal.terms = reader.terms;
  for (int number = 0; number <= count; number++) reader.places[number] = UNSEEN;
  return read_constraints(&reader, error) && visit(&reader, count, error) &&
         check_use(&reader, error);
}
