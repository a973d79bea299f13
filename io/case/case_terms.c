#include "io/case/case_terms.h"

#include <math.h>

#include "io/case/case_private.h"
#include "io/text/spelling.h"
#include "io/text/text.h"

// A term below this share of its parts' size is what rounding has left of zero.
static const double ROUNDING = 1e-10;

struct CaseTermFormula {
  CaseFormula *formula;
  const int *places;
};

int case_term_count(const CaseFile *file) {
  return file->term_count;
}

const char *case_term_name(const CaseFile *file, int term) {
  return file->term_scope.names[case_first_term(file) + term];
}

bool case_term_of_key(CaseValue value, int *term, Error *error) {
  Spelling spelling = {.word = value.key};
  for (*term = 0; *term < value.file->term_count; ++*term) {
    if (text_equal(value.key, case_term_name(value.file, *term))) return true;
    spelling_consider(&spelling, case_term_name(value.file, *term));
  }
  return case_value_refuse(value, error, "there is no term '%s'%s", value.key,
                           spelling.hint[0] ? spelling.hint
                                            : "; give it a section [" TERM_PREFIX "NAME]");
}

bool case_value_term_formula(CaseValue value, const int *places, CaseTermFormula **formula,
                             Error *error) {
  CaseFile *file = value.file;
  CaseTermFormula *self = *formula = pool_take(&file->pool, 1, sizeof *self);
  if (!self) return pool_check(&file->pool, error);
  *self = (CaseTermFormula){case_formula_add_in(&file->term_scope, value, error), places};
  return self->formula ||
         error_suffix(error,
                      " (a value may use parameters, and terms that have a section [" TERM_PREFIX
                      "NAME])");
}

bool case_term_formula_uses(const CaseTermFormula *self, int term) {
  return expression_uses(self->formula->expression,
                         case_first_term(self->formula->source.file) + term);
}

static CaseFile *file_of(const CaseTermFormula *self) {
  return self->formula->source.file;
}

// The scope's values of the terms.
static double *take_values(const CaseTermFormula *self, const double *values) {
  double *terms = file_of(self)->scope.values + case_first_term(file_of(self));
  for (int i = 0; i < file_of(self)->term_count; i++) terms[i] = values[self->places[i]];
  return terms;
}

static bool blame(const CaseTermFormula *self, Error *error) {
  const CaseValue source = self->formula->source;
  return case_file_blame(source.file, source.section, source.key, error);
}

static bool vanishes(const CaseTermFormula *self, int term, const double *values,
                     const double *sizes) {
  return case_term_formula_uses(self, term) &&
         fabs(values[self->places[term]]) <= ROUNDING * sizes[self->places[term]];
}

// Whether the value is not finite once the terms that vanish are replaced: `term` by zero and the
// others by 1, which finds the one to blame; or, if `term` is -1, all by zero.
static bool fails_at_zero(const CaseTermFormula *self, int term, const double *values,
                          const double *sizes) {
  double *terms = take_values(self, values);
  for (int i = 0; i < file_of(self)->term_count; i++)
    if (vanishes(self, i, values, sizes)) terms[i] = term >= 0 && i != term;
  return !isfinite(expression_value(self->formula->expression));
}

static bool refuse(const CaseTermFormula *self, const double *values, const double *sizes,
                   Error *error) {
  const CaseFile *file = file_of(self);
  for (int i = 0; i < file->term_count; i++) {
    if (!vanishes(self, i, values, sizes) || !fails_at_zero(self, i, values, sizes)) continue;
    error_set(error, ERROR_RUN,
              "the term '%s' is zero%s, and cannot be divided by, or have a logarithm",
              case_term_name(file, i), values[self->places[i]] == 0 ? "" : " but for rounding");
    return blame(self, error);
  }
  error_set(error, ERROR_RUN, "it divides by zero, or is otherwise not finite");
  for (int i = 0, listed = 0; i < file->term_count; i++)
    if (case_term_formula_uses(self, i))
      error_suffix(error, "%s %s = %g", listed++ ? "," : ", with", case_term_name(file, i),
                   values[self->places[i]]);
  return blame(self, error);
}

// The size by which the value's rounding is judged: the change that ROUNDING of each term's size
// makes in it, divided by ROUNDING.
static double size_of(const CaseTermFormula *self, const double *values, const double *sizes,
                      double value) {
  double size = 0;
  for (int i = 0; i < file_of(self)->term_count; i++) {
    if (!case_term_formula_uses(self, i)) continue;
    take_values(self, values)[i] += ROUNDING * sizes[self->places[i]];
    const double change = fabs(expression_value(self->formula->expression) - value);
    if (isfinite(change)) size += change / ROUNDING;
  }
  return size;
}

bool case_term_formula_evaluate(void *formula, const double *values, const double *sizes,
                                double *value, double *size, Error *error) {
  const CaseTermFormula *self = formula;
  take_values(self, values);
  *value = expression_value(self->formula->expression);
  *size = size_of(self, values, sizes, *value);
  return (isfinite(*value) && !fails_at_zero(self, -1, values, sizes)) ||
         refuse(self, values, sizes, error);
}

bool case_term_formula_transpose(void *formula, const double *values, double weight,
                                 double *by_values, double *slopes, Error *error) {
  const CaseTermFormula *self = formula;
  CaseFile *file = file_of(self);
  double *bars = file->bars + case_first_term(file);
  int culprit = -1;
  take_values(self, values);
  case_formula_reverse(self->formula, 1, NULL, &weight);
  for (int i = 0; i < file->term_count; i++) {
    if (!isfinite(bars[i])) culprit = i;
    by_values[self->places[i]] += bars[i];
    bars[i] = 0;
  }
  const bool pulled = case_formulas_pull_back(self->formula->source, slopes, error);
  if (culprit < 0) return pulled;
  error_set(error, ERROR_RUN, "it has no finite derivative by the term '%s', which is %g",
            case_term_name(file, culprit), values[self->places[culprit]]);
  return blame(self, error);
}
