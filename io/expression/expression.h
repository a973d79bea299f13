// Arithmetic expressions with exact derivatives, by reverse-mode automatic differentiation. io/case
// makes a case file's values of them. Nothing here is collective.
//
//   expression_create(&pool, "a*sin(pi*x)", &scope, &expression, error);
//   expression_evaluate(expression, count, (const double *[]){x}, values);
//   expression_differentiate(expression, count, (const double *[]){x}, weights, NULL, slopes);
//
// An expression is compiled once and then evaluated over blocks of points. It holds its own
// scratch space, so only one thread may use it at a time.
#ifndef NEKADJ_IO_EXPRESSION_EXPRESSION_H
#define NEKADJ_IO_EXPRESSION_EXPRESSION_H

#include "io/expression/scope.h"

// In characters, and in levels of parentheses, signs, powers and conditions.
enum { LONGEST_EXPRESSION = 100000, DEEPEST_EXPRESSION = 2000 };

typedef struct Expression Expression;

// Compiles one expression, not a list. It lives in the pool, and the scope outlives it. The error's
// message is the cause, without a place.
bool expression_create(Pool *pool, const char *text, const Scope *scope, Expression **expression,
                       Error *error);

// Evaluates it at `count` points. `columns` has an array for each of the scope's columns, or NULL
// for zeros; the other variables come from the scope.
void expression_evaluate(Expression *expression, size_t count, const double *const *columns,
                         double *values);

// Evaluates an expression that uses no column.
double expression_value(Expression *expression);

// Adds the derivatives of the sum of `weights` times the values, by each active variable: by a
// column to its array in `by_columns`, point by point, and by any other to its entry in `slopes`.
// Either may be NULL, as may any array. The cost does not grow with the number of variables.
//
// A condition counts as the branch that it takes, and a point of zero weight does not count at all.
// Returns false if a point lies on a kink, as of abs(a) at a = 0; the mean of the one-sided
// derivatives is added there. A derivative that is infinite, as of sqrt(a), is added as such.
bool expression_differentiate(Expression *expression, size_t count, const double *const *columns,
                              const double *weights, double *const *by_columns, double *slopes);

// The same by the columns alone, but it replaces what their arrays hold. Only an active column that
// the expression names may have one.
bool expression_transpose(Expression *expression, size_t count, const double *const *columns,
                          const double *weights, double *const *by_columns);

// Lists the variables that it names, by their indices in the scope and perhaps more than once.
const int *expression_variables(const Expression *expression, int *count);

// Tells whether it names the variable of that index.
bool expression_uses(const Expression *expression, int variable);

// Returns the name of a comparison, or of another function with jumps, whose outcome depends on an
// active variable. Returns NULL if there is none.
const char *expression_find_switch(Expression *expression);

// Tells whether the name is that of a function or of pi.
bool expression_is_builtin(const char *name);

#endif
