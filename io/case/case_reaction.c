#include "io/case/case_reaction.h"

#include <math.h>

#include "base/vector.h"
#include "io/case/case_file_calls.h"
#include "io/case/case_private.h"
#include "io/text/text.h"

// The tangent takes the derivatives at so many points at a time.
enum { BATCH = 256 };

// A name of the state: its variable in the scope, and its place among the fields' components.
typedef struct {
  int variable, component;
} Input;

// The context of a StateFunction.
typedef struct {
  CaseValue source;
  int dimension, component_count, input_count;
  CaseFormula *components[3];
  Input inputs[SCOPE_STATES];
  double *ones;   // [BATCH]
  double *slopes; // [input][BATCH]
} CaseReaction;

typedef struct {
  const double *of[SCOPE_FIRST_SLOPE];
} Columns;

// For the points from `first` on.
static Columns move_to(const CaseReaction *self, StatePoints at, size_t first) {
  Columns columns = {0};
  for (int axis = 0; axis < self->dimension; axis++)
    columns.of[axis] = at.positions + axis * at.count + first;
  for (const Input *input = self->inputs; input < self->inputs + self->input_count; input++)
    columns.of[input->variable] = at.values + input->component * at.count + first;
  case_scope_set_time(self->source.file, at.time);
  return columns;
}

// A flow that has overflowed is not the expression's fault, and its sweep will say so.
static bool judge_point(const CaseReaction *self, const Columns *columns, size_t point, double time,
                        Error *error) {
  const Scope *scope = &self->source.file->scope;
  char place[256] = "";
  for (int variable = 0; variable < SCOPE_FIRST_SLOPE; variable++) {
    if (!columns->of[variable]) continue;
    if (!isfinite(columns->of[variable][point])) return true;
    text_append(place, sizeof place, "%s = %g, ", scope->names[variable],
                columns->of[variable][point]);
  }
  return case_value_refuse(self->source, error, "it is not finite at %st = %g", place, time);
}

static bool evaluate(void *context, StatePoints at, double *values, Error *error) {
  const CaseReaction *self = context;
  const Columns columns = move_to(self, at, 0);
  for (int c = 0; c < self->component_count; c++, values += at.count) {
    expression_evaluate(self->components[c]->expression, at.count, columns.of, values);
    if (isfinite(vector_sum(at.count, values))) continue;
    for (size_t i = 0; i < at.count; i++)
      if (!isfinite(values[i])) return judge_point(self, &columns, i, at.time, error);
  }
  return true;
}

// Each component is a function of a point's own values, so one reverse pass with unit weights gives
// all its derivatives. An infinite one does not count where nothing changes.
static void tangent(void *context, StatePoints at, const double *change, double *values) {
  const CaseReaction *self = context;
  double *by_columns[SCOPE_FIRST_SLOPE] = {0};
  for (int j = 0; j < self->input_count; j++)
    by_columns[self->inputs[j].variable] = self->slopes + j * BATCH;
  vector_zero(self->component_count * at.count, values);
  for (size_t first = 0; first < at.count; first += BATCH) {
    const size_t count = at.count - first < BATCH ? at.count - first : BATCH;
    const Columns columns = move_to(self, at, first);
    for (int c = 0; c < self->component_count; c++) {
      vector_zero((size_t)self->input_count * BATCH, self->slopes);
      (void)expression_differentiate(self->components[c]->expression, count, columns.of, self->ones,
                                     by_columns, NULL);
      for (int j = 0; j < self->input_count; j++) {
        const double *moved = change + self->inputs[j].component * at.count + first;
        for (size_t i = 0; i < count; i++)
          if (moved[i] != 0)
            values[c * at.count + first + i] += self->slopes[j * BATCH + i] * moved[i];
      }
    }
  }
}

static void transpose(void *context, StatePoints at, const double *weights, double *by_state) {
  const CaseReaction *self = context;
  const Columns columns = move_to(self, at, 0);
  double *by_columns[SCOPE_FIRST_SLOPE] = {0};
  for (const Input *input = self->inputs; input < self->inputs + self->input_count; input++)
    by_columns[input->variable] = by_state + input->component * at.count;
  for (int c = 0; c < self->component_count; c++)
    case_formula_reverse_columns(self->components[c], at.count, columns.of, weights + c * at.count,
                                 true, by_columns);
}

static bool differentiate(void *context, StatePoints at, const double *weights, double *slopes,
                          Error *error) {
  const CaseReaction *self = context;
  const Columns columns = move_to(self, at, 0);
  for (int c = 0; c < self->component_count; c++)
    case_formula_reverse(self->components[c], at.count, columns.of, weights + c * at.count);
  return case_formulas_pull_back(self->source, slopes, error);
}

static void differentiate_in_space(void *context, StatePoints at, const double *weights,
                                   double *by_positions) {
  const CaseReaction *self = context;
  const Columns columns = move_to(self, at, 0);
  double *by_columns[SCOPE_FIRST_SLOPE] = {0};
  for (int axis = 0; axis < self->dimension; axis++)
    by_columns[axis] = by_positions + axis * at.count;
  for (int c = 0; c < self->component_count; c++)
    case_formula_reverse_columns(self->components[c], at.count, columns.of, weights + c * at.count,
                                 true, by_columns);
}

static bool find_inputs(CaseReaction *self, const Problem *problem, Error *error) {
  for (int variable = SCOPE_FIRST_STATE; variable < SCOPE_FIRST_SLOPE; variable++) {
    bool used = false;
    for (int c = 0; c < self->component_count; c++)
      used |= expression_uses(self->components[c]->expression, variable);
    if (!used) continue;
    int component = 0;
    if (!case_scope_find_component(self->source, problem, variable, &component, error))
      return false;
    self->inputs[self->input_count++] = (Input){variable, component};
  }
  return true;
}

static bool names_state(CaseValue value) {
  if (file_call_next(value.text, &(FileCall){0})) return false;
  for (const char *c = value.text; *c; c += text_name_length(c) ? text_name_length(c) : 1) {
    const int variable =
        text_name_length(c) ? scope_find(&value.file->scope, c, text_name_length(c)) : -1;
    if (variable >= SCOPE_FIRST_STATE && variable < SCOPE_TIME) return true;
  }
  return false;
}

bool case_value_source(CaseValue value, const Problem *problem, FieldProblem *field, Error *error) {
  const int dimension = problem->velocity.components;
  if (!case_value_require(value, error)) return false;
  if (!names_state(value))
    return case_value_field(value, dimension, field->components, &field->source, error);
  Pool *pool = &value.file->pool;
  const CaseValue *items = NULL;
  CaseReaction *self = pool_take(pool, 1, sizeof *self);
  if (!self) return pool_check(pool, error);
  *self = (CaseReaction){value, dimension, .component_count = field->components};
  if (!case_value_components(value, field->components, &items, error)) return false;
  for (int c = 0; c < field->components; c++) {
    self->components[c] = case_formula_add(items[c], error);
    if (!self->components[c] ||
        !case_require_columns_below(items[c], self->components[c]->expression, SCOPE_FIRST_SLOPE,
                                    error))
      return false;
  }
  if (!find_inputs(self, problem, error)) return false;
  self->ones = pool_doubles(pool, (size_t)(1 + self->input_count) * BATCH);
  if (!self->ones) return pool_check(pool, error);
  vector_fill(BATCH, 1, self->ones);
  self->slopes = self->ones + BATCH;
  field->reaction = (StateFunction){
      evaluate, tangent, transpose, differentiate, self, differentiate_in_space, false};
  for (int c = 0; c < field->components; c++)
    field->reaction.unsteady |= case_scope_is_unsteady(value.file, self->components[c]->expression);
  return true;
}
