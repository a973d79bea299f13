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
  int dimension;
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
  vector->source.file->scope.values[SCOPE_TIME] = time;
  return columns;
}

static bool refuse_point(const CaseVector *vector, int component, Columns columns, size_t point,
                         Error *error) {
  const Scope *scope = &vector->source.file->scope;
  char place[128] = "";
  for (int axis = 0; axis < 3 && columns.axes[axis]; axis++)
    text_append(place, sizeof place, "%s = %g, ", scope->names[axis], columns.axes[axis][point]);
  return case_value_refuse(vector->source, error, "the %s component is not finite at %st = %g",
                           scope->names[component], place, scope->values[SCOPE_TIME]);
}

static bool evaluate(void *context, double time, size_t count, const double *positions,
                     double *values, Error *error) {
  const CaseVector *vector = context;
  const Columns columns = move_to(vector, time, count, positions);
  for (int axis = 0; axis < vector->dimension; axis++, values += count) {
    expression_evaluate(vector->components[axis]->expression, count, columns.axes, values);
    for (size_t i = 0; i < count; i++)
      if (!isfinite(values[i])) return refuse_point(vector, axis, columns, i, error);
  }
  return true;
}

static bool differentiate(void *context, double time, size_t count, const double *positions,
                          const double *weights, double *slopes, Error *error) {
  const CaseVector *vector = context;
  const Columns columns = move_to(vector, time, count, positions);
  for (int axis = 0; axis < vector->dimension; axis++)
    case_formula_reverse(vector->components[axis], count, columns.axes, weights + axis * count);
  return case_formulas_pull_back(vector->source, slopes, error);
}

bool case_text_names_table(const char *text) {
  const size_t length = strlen(text), ending = strlen(".csv");
  return length > ending && text_equal(text + length - ending, ".csv");
}

static bool compile(CaseVector *vector, const CaseValue *items, VectorFunction *function,
                    Error *error) {
  bool zero = true, unsteady = false;
  for (int axis = 0; axis < vector->dimension; axis++) {
    const CaseFormula *component = vector->components[axis] = case_formula_add(items[axis], error);
    if (!component) return false;
    zero = zero && case_value_is(items[axis], "0");
    unsteady = unsteady || expression_uses(component->expression, SCOPE_TIME);
  }
  *function = zero ? (VectorFunction){0}
                   : (VectorFunction){evaluate, differentiate, vector, .unsteady = unsteady};
  return true;
}

static CaseVector *add_vector(CaseValue value, int dimension, Error *error) {
  CaseVector *vector = pool_take(&value.file->pool, 1, sizeof *vector);
  if (!case_value_require(value, error) || !vector) return NULL;
  *vector = (CaseVector){value, .dimension = dimension};
  return vector;
}

bool case_value_scalar(CaseValue value, int dimension, VectorFunction *function, Error *error) {
  CaseVector *vector = add_vector(value, dimension, error);
  if (!vector || !compile(vector, (CaseValue[]){value, value, value}, function, error))
    return false;
  return function->evaluate || case_value_refuse(value, error, "must not be zero");
}

bool case_value_vector(CaseValue value, int dimension, VectorFunction *function, Error *error) {
  CaseVector *vector = add_vector(value, dimension, error);
  if (!vector) return false;
  if (file_call_next(value.text, &(FileCall){0})) return case_stored_read(value, function, error);
  int count = 0;
  const CaseValue *items = NULL;
  if (!case_value_list(value, &count, &items, error)) return false;
  if (count != dimension)
    return case_value_refuse(value, error, "a %dD case needs %d components, not %d%s", dimension,
                             dimension, count,
                             count > dimension ? "; write decimals with a point, not a comma"
                                               : "; look for a missing comma or ')'");
  return compile(vector, items, function, error);
}
