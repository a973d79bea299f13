#include "io/case_formulas.h"

#include <math.h>
#include <string.h>

#include "io/case_private.h"
#include "io/text.h"

typedef struct Formula {
  struct Formula *next;
  CaseValue source;
  Expression *expression;
  double offset, *target;
} Formula;

struct CaseFormulas {
  Pool pool;
  CaseFile *file;
  Formula **by_index;    // in the scope
  Formula *first, **end; // each after those that it uses
  bool *depends;         // [index][index]: the first on the second, or it is the second
};

static Formula *append(CaseFormulas *formulas, CaseValue source, double *target, Error *error) {
  Formula *formula = pool_take(&formulas->pool, 1, sizeof *formula);
  if (!pool_check(&formulas->pool, error) ||
      !case_constant_create(formulas->file, source.text, &formula->expression, error))
    return NULL;
  formula->source = source;
  formula->target = target;
  *formulas->end = formula;
  formulas->end = &formula->next;
  return formula;
}

// The parameters that this one uses have been added.
static bool add_parameter(CaseFormulas *formulas, int index, Error *error) {
  const Scope *scope = &formulas->file->scope;
  const CaseValue source = case_value(formulas->file, "PARAMETERS", scope->names[index]);
  Formula *formula = append(formulas, source, &scope->values[index], error);
  if (!formula) return false;
  formulas->by_index[index] = formula;
  const size_t count = scope->count;
  bool *depends = formulas->depends + index * count;
  for (size_t used = SCOPE_FIRST_PARAMETER; used < count; used++)
    if (expression_uses(formula->expression, (int)used))
      for (size_t i = 0; i < count; i++) depends[i] |= formulas->depends[used * count + i];
  depends[index] = true;
  return true;
}

bool case_formulas_create(CaseFile *file, CaseFormulas **created, Error *error) {
  const Scope *scope = &file->scope;
  Pool pool = {0};
  CaseFormulas *formulas = *created = pool_take(&pool, 1, sizeof *formulas);
  if (!formulas) return pool_check(&pool, error);
  *formulas = (CaseFormulas){.pool = pool, .file = file, .end = &formulas->first};
  formulas->by_index = pool_take(&formulas->pool, scope->count, sizeof(Formula *));
  formulas->depends = pool_take(&formulas->pool, scope->count, scope->count * sizeof(bool));
  if (!pool_check(&formulas->pool, error)) return false;
  for (int i = 0; i < file->resolved_count; i++)
    if (!add_parameter(formulas, file->resolved[i], error)) return false;
  return true;
}

void case_formulas_destroy(CaseFormulas **formulas) {
  if (!*formulas) return;
  for (Formula *formula = (*formulas)->first; formula; formula = formula->next)
    expression_destroy(&formula->expression);
  pool_free(&(*formulas)->pool);
  *formulas = NULL;
}

bool case_formulas_follow(CaseFormulas *formulas, CaseValue value, double *target, Error *error) {
  return case_value_number(value, target, error) && append(formulas, value, target, error);
}

int case_formulas_find(const CaseFormulas *formulas, const char *name, const char **spelling) {
  const Scope *scope = &formulas->file->scope;
  for (int i = SCOPE_FIRST_PARAMETER; i < scope->count; i++)
    if (text_equal(scope->names[i], name)) {
      *spelling = scope->names[i];
      return i;
    }
  return -1;
}

double case_formulas_value(const CaseFormulas *formulas, int parameter) {
  return *formulas->by_index[parameter]->target;
}

void case_formulas_offset(CaseFormulas *formulas, int parameter, double offset) {
  formulas->by_index[parameter]->offset = offset;
}

bool case_formulas_update(CaseFormulas *formulas, Error *error) {
  for (const Formula *formula = formulas->first; formula; formula = formula->next) {
    *formula->target = expression_evaluate(formula->expression) + formula->offset;
    if (!isfinite(*formula->target))
      return case_value_refuse(formula->source, error, "the value is not finite");
  }
  return true;
}

static bool text_reaches(const CaseFormulas *formulas, int parameter, const char *text) {
  const Scope *scope = &formulas->file->scope;
  while (*text) {
    const size_t length = text_name_length(text);
    for (int i = SCOPE_FIRST_PARAMETER; i < scope->count; i++)
      if (formulas->depends[(size_t)i * scope->count + parameter] &&
          strlen(scope->names[i]) == length && text_equal_start(text, scope->names[i], length))
        return true;
    // What looks like a name straight after a digit is a number's exponent.
    const bool number = text_is_digit(*text) || *text == '.';
    text += length > 0 ? length : 1 + (number ? text_name_length(text + 1) : 0);
  }
  return false;
}

// The words of a path are not parameters.
static const char *expressions_of(const CaseEntry *entry) {
  if (!text_equal(entry->key, "startFrom"))
    return case_text_names_file(entry->text) ? "" : entry->text;
  const char *time = "";
  for (const char *c = entry->text; *c; c++)
    if (text_equal_start(c, "time=", strlen("time="))) time = c + strlen("time=");
  return time;
}

bool case_formulas_reach(const CaseFormulas *formulas, int parameter, const char *section,
                         const char *key) {
  for (const CaseEntry *entry = formulas->file->entries; entry; entry = entry->next)
    if (text_equal(entry->section, section) && (!key || text_equal(entry->key, key)) &&
        text_reaches(formulas, parameter, expressions_of(entry)))
      return true;
  return false;
}
