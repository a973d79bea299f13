// The expression parser, and the evaluator on whatever that accepts.
#include <stdlib.h>
#include <string.h>

#include "io/expression/expression.h"
#include "target.h"

const bool TARGET_USES_MPI = false;

enum { VARIABLES = 4, COLUMNS = 2, POINTS = 70 };
static const char *const NAMES[VARIABLES] = {"x", "y", "t", "a"};

static void use(Expression *expression, const Scope *scope) {
  double x[POINTS], values[POINTS], by_x[POINTS] = {0}, slopes[VARIABLES] = {0};
  for (int i = 0; i < POINTS; i++) x[i] = (i - 8) / 16.0;
  const double *const columns[COLUMNS] = {x, NULL};
  scope->values[3] = 0.5;
  scope->active[0] = scope->active[3] = true;
  expression_evaluate(expression, POINTS, columns, values);
  expression_differentiate(expression, POINTS, columns, x, (double *[COLUMNS]){by_x}, slopes);
  expression_find_switch(expression);
  if (slopes[2] != 0) abort(); // t is not active
}

bool target_read(const char *data, size_t size, Error *error) {
  Pool pool = {0};
  const Scope scope = scope_create(&pool, VARIABLES, COLUMNS, NAMES);
  char *text = pool_take(&pool, size + 1, 1);
  if (!pool_check(&pool, error)) abort();
  memcpy(text, data, size);
  text[strcspn(text, "\n")] = '\0'; // as in a case file
  Expression *expression = NULL;
  const bool compiled = expression_create(&pool, text, &scope, &expression, error);
  if (compiled) use(expression, &scope);
  pool_free(&pool);
  return compiled;
}
