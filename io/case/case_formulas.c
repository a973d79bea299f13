#include "io/case/case_formulas.h"

#include <math.h>

#include "io/case/case_private.h"

enum { WARNINGS_OF_A_KIND = 8 };

CaseFormula *case_formula_add(CaseValue source, Error *error) {
  return case_formula_add_in(&source.file->scope, source, error);
}

CaseFormula *case_formula_add_in(const Scope *scope, CaseValue source, Error *error) {
  CaseFile *file = source.file;
  CaseFormula *formula = pool_take(&file->pool, 1, sizeof *formula);
  if (!formula) {
    pool_check(&file->pool, error);
    return NULL;
  }
  *formula = (CaseFormula){.source = source, .control = -1};
  if (expression_create(&file->pool, source.text, scope, &formula->expression, error)) {
    *file->formulas_end = formula;
    file->formulas_end = &formula->next;
    return formula;
  }
  if (error->kind == ERROR_INPUT) case_value_refuse(source, error, "%s", error->message);
  return NULL;
}

bool case_formulas_follow(CaseValue value, double *target, Error *error) {
  CaseFormula *formula =
      case_value_number(value, target, error) ? case_formula_add(value, error) : NULL;
  if (!formula) return false;
  formula->target = target;
  formula->next_followed = value.file->followed;
  value.file->followed = formula;
  return true;
}

static bool uses_control(const CaseFormula *formula) {
  const CaseFile *file = formula->source.file;
  int count = 0;
  const int *used = expression_variables(formula->expression, &count);
  for (int i = 0; i < count; i++)
    if (used[i] > SCOPE_TIME && file->scope.active[used[i]]) return true;
  return false;
}

bool case_formula_is_active(const CaseFormula *formula) {
  return formula->control >= 0 || uses_control(formula);
}

bool case_parameter_follows(const CaseFile *file, int parameter) {
  return uses_control(file->parameters[parameter]);
}

void case_formulas_release(CaseFile *file) {
  Error impossible; // the case's own values have been found before
  (void)case_formulas_shift(file, NULL, &impossible);
  for (int i = 0; i < file->parameter_count; i++) {
    file->parameters[i]->control = -1;
    file->scope.active[SCOPE_FIRST_PARAMETER + i] = false;
  }
  case_signals_release(file);
}

void case_parameter_pin(CaseFile *file, int parameter, const double *value) {
  file->parameters[parameter]->pinned = value;
}

void case_formulas_choose(CaseFile *file, int control_count, const int *parameters) {
  for (int i = 0; i < control_count; i++)
    if (parameters[i] >= 0) file->parameters[parameters[i]]->control = i;
  file->active_count = 0;
  for (int i = 0; i < file->parameter_count; i++) {
    const int parameter = file->order[i];
    if (!case_formula_is_active(file->parameters[parameter])) continue;
    file->scope.active[SCOPE_FIRST_PARAMETER + parameter] = true;
    file->active[file->active_count++] = parameter;
  }
  case_signals_activate(file);
}

static bool update(const CaseFormula *formula, const double *offsets, Error *error) {
  *formula->target = (formula->pinned ? *formula->pinned : expression_value(formula->expression)) +
                     (offsets && formula->control >= 0 ? offsets[formula->control] : 0);
  return isfinite(*formula->target) ||
         case_value_refuse(formula->source, error, "the value is not finite");
}

bool case_formulas_shift(CaseFile *file, const double *offsets, Error *error) {
  for (int i = 0; i < file->active_count; i++)
    if (!update(file->parameters[file->active[i]], offsets, error)) return false;
  for (const CaseFormula *formula = file->followed; formula; formula = formula->next_followed)
    if (!update(formula, NULL, error)) return false;
  return case_signals_shift(file, offsets, error);
}

void case_formula_reverse(CaseFormula *formula, size_t count, const double *const *columns,
                          const double *weights) {
  formula->kinked |= !expression_differentiate(formula->expression, count, columns, weights, NULL,
                                               formula->source.file->bars);
}

void case_formula_reverse_columns(CaseFormula *formula, size_t count, const double *const *columns,
                                  const double *weights, bool adds, double *const *by_columns) {
  bool *active = formula->source.file->scope.active;
  for (int axis = 0; axis < 3; axis++) active[axis] = by_columns[axis] != NULL;
  Expression *expression = formula->expression;
  formula->kinked |=
      !(adds ? expression_differentiate(expression, count, columns, weights, by_columns, NULL)
             : expression_transpose(expression, count, columns, weights, by_columns));
  for (int axis = 0; axis < 3; axis++) active[axis] = false;
}

bool case_formulas_pull_back(CaseValue source, double *slopes, Error *error) {
  CaseFile *file = source.file;
  const char *culprit = NULL;
  case_signals_pull_back(file, slopes, &culprit);
  for (int i = file->active_count - 1; i >= 0; i--) {
    CaseFormula *formula = file->parameters[file->active[i]];
    const double bar = file->bars[SCOPE_FIRST_PARAMETER + file->active[i]];
    file->bars[SCOPE_FIRST_PARAMETER + file->active[i]] = 0;
    if (bar == 0) continue;
    if (!formula->pinned) case_formula_reverse(formula, 1, NULL, &bar);
    if (formula->control < 0) continue;
    slopes[formula->control] += bar;
    if (!isfinite(bar)) culprit = formula->source.key;
  }
  if (!culprit) return true;
  error_set(error, ERROR_RUN,
            "it has no finite derivative by the control '%s', as sqrt(a) has none at a = 0; start "
            "from another value, or round the expression off",
            culprit);
  return case_file_blame(file, source.section, source.key, error);
}

static CaseFormula *followed_at(const CaseFile *file, const double *target) {
  CaseFormula *formula = file->followed;
  while (formula && formula->target != target) formula = formula->next_followed;
  return formula;
}

bool case_formulas_move(const CaseFile *file, const double *target) {
  const CaseFormula *formula = followed_at(file, target);
  return formula && case_formula_is_active(formula);
}

bool case_formulas_differentiate(CaseFile *file, const double *target, double weight,
                                 double *slopes, Error *error) {
  CaseFormula *formula = weight == 0 ? NULL : followed_at(file, target);
  if (!formula) return true;
  case_formula_reverse(formula, 1, NULL, &weight);
  return case_formulas_pull_back(formula->source, slopes, error);
}

// A vector has a formula for each component, but one warning.
typedef struct {
  Log *log;
  const CaseFormula *last;
  int count;
} Warnings;

static void warn(Warnings *warnings, const CaseFormula *formula, Error *cause) {
  const CaseValue *source = &formula->source;
  const CaseValue *last = warnings->last ? &warnings->last->source : NULL;
  if (last && last->key == source->key && last->section == source->section) return;
  warnings->last = formula;
  case_file_blame(source->file, source->section, source->key, cause);
  if (++warnings->count == WARNINGS_OF_A_KIND) error_suffix(cause, " (others are not listed)");
  if (warnings->count <= WARNINGS_OF_A_KIND) log_warning(warnings->log, "%s", cause->message);
}

void case_formulas_warn_of_switches(const CaseFile *file, Log *log) {
  Warnings warnings = {.log = log};
  for (const CaseFormula *formula = file->formulas; formula; formula = formula->next) {
    const char *name = expression_find_switch(formula->expression);
    if (!name) continue;
    Error cause;
    error_set(&cause, ERROR_NONE,
              "where '%s' switches depends on a control; the gradient holds the switch in place, "
              "and misses any jump there; a smooth step such as tanh has none",
              name);
    warn(&warnings, formula, &cause);
  }
}

void case_formulas_warn_of_kinks(const CaseFile *file, MPI_Comm comm, Log *log) {
  Warnings warnings = {.log = log};
  // The ranks agree on the next formula that any has found kinked, by its place in the list.
  CaseFormula *formula = file->formulas;
  while (warnings.count < WARNINGS_OF_A_KIND) {
    int distance = 0;
    for (const CaseFormula *ahead = formula; ahead && !ahead->kinked; ahead = ahead->next)
      distance++;
    MPI_Allreduce(MPI_IN_PLACE, &distance, 1, MPI_INT, MPI_MIN, comm);
    for (; formula && distance > 0; distance--) formula = formula->next;
    if (!formula) return;
    Error cause;
    error_set(&cause, ERROR_NONE,
              "it has a kink where it was differentiated, as abs(a) has at a = 0; the "
              "gradient takes the mean of the slopes on either side");
    warn(&warnings, formula, &cause);
    formula->kinked = false;
    formula = formula->next;
  }
}
