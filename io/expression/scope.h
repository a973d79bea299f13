// The symbol table of expressions: the variables that they may name, with their present values.
// io/case/case_scope.c makes those of a case. Nothing here is collective.
#ifndef NEKADJ_IO_EXPRESSION_SCOPE_H
#define NEKADJ_IO_EXPRESSION_SCOPE_H

#include "base/pool.h"

typedef struct {
  int count;
  int column_count; // the first so many differ from point to point, as x does
  const char *const *names;
  double *values; // of the others, which are uniform
  bool *active;   // derivatives are wanted by these; none at first
  const char *const **sorted;
} Scope;

// Creates a scope in the pool, which the caller checks. The names must outlive it.
Scope scope_create(Pool *pool, int count, int column_count, const char *const *names);

// Returns the index of the variable that `length` characters name, in any letter case, or -1.
int scope_find(const Scope *scope, const char *name, size_t length);

#endif
