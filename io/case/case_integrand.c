#include "io/case/case_integrand.h"

#include "io/case/case_private.h"

// A variable that the expression uses, and its column as sem/mesh/function.h numbers them.
typedef struct {
  int variable, column;
} Input;

// The context of a PointFunction.
typedef struct {
  CaseFormula *formula;
  int input_count;
  Input inputs[SCOPE_TIME];
  const double *columns[SCOPE_TIME];
  double *by_columns[SCOPE_TIME];
  bool reads[COLUMN_FIELDS + 4 * SCOPE_STATES];
} Context;

static void move_to(Context *self, PointColumns at) {
  for (const Input *input = self->inputs; input < self->inputs + self->input_count; input++)
    self->columns[input->variable] = at.columns[input->column];
  case_scope_set_time(self->formula->source.file, at.time);
}

static void evaluate(void *context, PointColumns at, double *values) {
  Context *self = context;
  move_to(self, at);
  expression_evaluate(self->formula->expression, at.count, self->columns, values);
}

static void transpose(void *context, PointColumns at, const double *weights, double *const *by) {
  Context *self = context;
  move_to(self, at);
  for (const Input *input = self->inputs; input < self->inputs + self->input_count; input++)
    self->by_columns[input->variable] = by[input->column];
  case_formula_reverse_columns(self->formula, at.count, self->columns, weights, false,
                               self->by_columns);
}

static bool differentiate(void *context, PointColumns at, const double *weights, double *slopes,
                          Error *error) {
  Context *self = context;
  if (!case_formula_is_active(self->formula)) return true;
  move_to(self, at);
  case_formula_reverse(self->formula, at.count, self->columns, weights);
  return case_formulas_pull_back(self->formula->source, slopes, error);
}

static bool find_column(CaseValue value, const Problem *problem, bool on_boundary, Input *input,
                        Error *error) {
  const int variable = input->variable, axis = variable - SCOPE_NORMAL;
  if (variable < SCOPE_FIRST_STATE || variable == SCOPE_PRESSURE) {
    input->column = variable == SCOPE_PRESSURE ? COLUMN_PRESSURE : COLUMN_POSITION + variable;
    return true;
  }
  if (axis >= 0) {
    input->column = COLUMN_NORMAL + axis;
    return (on_boundary && axis < problem->velocity.components) ||
           case_value_refuse(value, error, "it names '%s', but %s",
                             value.file->scope.names[variable],
                             on_boundary ? "the case is 2D" : "only a 'boundary' has a normal");
  }
  int component = 0;
  if (!case_scope_find_component(value, problem, variable, &component, error)) return false;
  input->column = variable < SCOPE_FIRST_SLOPE
                      ? column_of_value(component)
                      : column_of_slope(component, (variable - SCOPE_FIRST_SLOPE) % 3);
  return true;
}

bool case_value_integrand(CaseValue value, const Problem *problem, bool on_boundary,
                          CaseIntegrand *integrand, Error *error) {
  if (!case_value_require(value, error)) return false;
  Context *self = pool_take(&value.file->pool, 1, sizeof *self);
  if (!self) return pool_check(&value.file->pool, error);
  self->formula = case_formula_add(value, error);
  if (!self->formula) return false;
  *integrand =
      (CaseIntegrand){{self->reads, evaluate, transpose, differentiate, self, .replaces = true},
                      !case_scope_is_unsteady(value.file, self->formula->expression)};
  for (int variable = 0; variable < SCOPE_TIME; variable++) {
    if (!expression_uses(self->formula->expression, variable)) continue;
    Input *input = &self->inputs[self->input_count++];
    input->variable = variable;
    if (!find_column(value, problem, on_boundary, input, error)) return false;
    self->reads[input->column] = true;
    integrand->geometric &= input->column < COLUMN_PRESSURE;
  }
  return true;
}
