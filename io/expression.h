// Arithmetic on named values, compiled once and evaluated many times. Nothing here is collective.
#ifndef NEKADJ_IO_EXPRESSION_H
#define NEKADJ_IO_EXPRESSION_H

#include "base/error.h"

// The names that an expression may use. It reads their values each time that it is evaluated, so
// the scope must outlive it.
typedef struct {
  int count;
  const char **names;
  double *values;
} Scope;

typedef struct Expression Expression;

// The text is one expression, not a list. The error's message is the cause, without a place.
bool expression_create(const char *text, const Scope *scope, Expression **expression, Error *error);

double expression_evaluate(Expression *expression);

// Whether it uses the name that has this index in the scope.
bool expression_uses(const Expression *expression, int index);

// Whether the name is that of a function or of pi.
bool expression_is_builtin(const char *name);

void expression_destroy(Expression **expression);

#endif
