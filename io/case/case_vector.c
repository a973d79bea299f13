// Values that are vector functions of position and time.
#include <math.h>
#include <string.h>

#include "io/case/case_file_calls.h"
#include "io/case/case_private.h"
#include "io/case/case_stored.h"
#include "io/case/case_value.h"
#include "io/text/text.h"

// The context of a VectorFunction.
typedef struct {
  CaseValue source;
  int dimension, component_count;
  const char *nonnegative; // what messages call it, if it may not be negative
  CaseFormula *components[3];
} CaseVector;

// x, y and z at some points; in 2D the last is NULL, for zeros.
typedef struct {
  const double *axes[3];
} Columns;

static Columns move_to(const CaseVector *vector, double time, size_t count,
                       const double *positions) {
  Columns columns = {0};
  for (int axis = 0; axis < vector->dimension; axis++)
    columns.axes[axis] = positions + axis * count;
  case_scope_set_time(vector->source.file, time);
  return columns;
}

static bool refuse_point(const CaseVector *vector, int component, Columns columns, size_t point,
                         double value, Error *error) {
  const Scope *scope = &vector->source.file->scope;
  char place[128] = "";
  for (int axis = 0; axis < 3 && columns.axes[axis]; axis++)
    text_append(place, sizeof place, "%s = %g, ", scope->names[axis], columns.axes[axis][point]);
  char subject[32] = "it";
  if (vector->component_count > 1)
    snprintf(subject, sizeof subject, "the %s component", scope->names[component]);
  return case_value_refuse(vector->source, error, "%s is %s at %st = %g",
                           vector->nonnegative ? vector->nonnegative : subject,
                           isfinite(value) ? "negative" : "not finite", place,
                           scope->values[SCOPE_TIME]);
}

static bool evaluate(void *context, double time, size_t count, const double *positions,
                     double *values, Error *error) {
  const CaseVector *vector = context;
  const Columns columns = move_to(vector, time, count, positions);
  for (int axis = 0; axis < vector->component_count; axis++, values += count) {
    expression_evaluate(vector->components[axis]->expression, count, columns.axes, values);
    for (size_t i = 0; i < count; i++)
      if (!isfinite(values[i]) || (vector->nonnegative && values[i] < 0))
        return refuse_point(vector, axis, columns, i, values[i], error);
  }
  return true;
}

static bool differentiate(void *context, double time, size_t count, const double *positions,
                          const double *weights, double *slopes, Error *error) {
  const CaseVector *vector = context;
  const Columns columns = move_to(vector, time, count, positions);
  for (int axis = 0; axis < vector->component_count; axis++)
    case_formula_reverse(vector->components[axis], count, columns.axes, weights + axis * count);
  return case_formulas_pull_back(vector->source, slopes, error);
}

static void differentiate_in_space(void *context, double time, size_t count,
                                   const double *positions, const double *weights,
                                   double *by_positions) {
  const CaseVector *vector = context;
  const Columns columns = move_to(vector, time, count, positions);
  double *by_axes[3] = {0};
  for (int axis = 0; axis < vector->dimension; axis++) by_axes[axis] = by_positions + axis * count;
  for (int c = 0; c < vector->component_count; c++)
    case_formula_reverse_columns(vector->components[c], count, columns.axes, weights + c * count,
                                 true, by_axes);
}

bool case_text_names_table(const char *text) {
  const size_t length = strlen(text), ending = strlen(".csv");
  return length > ending && text_equal(text + length - ending, ".csv");
}

static bool compile(CaseValue value, int dimension, int components, const CaseValue *items,
                    VectorFunction *function, Error *error) {
  CaseVector *vector = pool_take(&value.file->pool, 1, sizeof *vector);
  if (!vector) return pool_check(&value.file->pool, error);
  *vector = (CaseVector){value, dimension, .component_count = components};
  *function = (VectorFunction){evaluate, differentiate, vector, .uniform = true,
                               .differentiate_in_space = differentiate_in_space};
  bool zero = true;
  for (int c = 0; c < components; c++) {
    const CaseFormula *formula = vector->components[c] = case_formula_add(items[c], error);
    if (!formula || !case_require_stateless(items[c], formula->expression, error)) return false;
    zero = zero && case_value_is(items[c], "0");
    function->unsteady |= case_scope_is_unsteady(value.file, formula->expression);
    for (int axis = 0; axis < dimension; axis++)
      function->uniform &= !expression_uses(formula->expression, axis);
  }
  if (zero) *function = (VectorFunction){0};
  return true;
}

void case_function_keep_nonnegative(const VectorFunction *function, const char *name) {
  if (function->evaluate == evaluate) ((CaseVector *)function->context)->nonnegative = name;
}

bool case_value_scalar(CaseValue value, int dimension, int components, VectorFunction *function,
                       Error *error) {
  return case_value_require(value, error) &&
         compile(value, dimension, components, (CaseValue[]){value, value, value}, function,
                 error) &&
         (function->evaluate || case_value_refuse(value, error, "must not be zero"));
}

bool case_value_components(CaseValue value, int components, const CaseValue **items, Error *error) {
  int count = 0;
  if (!case_value_list(value, &count, items, error)) return false;
  if (count == components) return true;
  const char *advice = count > components ? "write decimals with a point, not a comma"
                                          : "look for a missing comma or ')'";
  if (components == 1)
    return case_value_refuse(value, error, "expected one value, not %d; %s", count, advice);
  return case_value_refuse(value, error, "a %dD case needs %d components, not %d; %s", components,
                           components, count, advice);
}

bool case_value_field(CaseValue value, int dimension, int components, VectorFunction *function,
                      Error *error) {
  if (!case_value_require(value, error)) return false;
  if (file_call_next(value.text, &(FileCall){0})) return case_stored_read(value, function, error);
  const CaseValue *items = NULL;
  return case_value_components(value, components, &items, error) &&
         compile(value, dimension, components, items, function, error);
}

bool case_value_vector(CaseValue value, int dimension, VectorFunction *function, Error *error) {
  return case_value_field(value, dimension, dimension, function, error);
}
