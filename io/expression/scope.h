// The variables that expressions may name, with their present values. A case has one scope, for its
// coordinates, the time and its parameters. Nothing here is collective.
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

// The scope lives in the pool, and the names outlive it. Check the pool after.
Scope scope_create(Pool *pool, int count, int column_count, const char *const *names);

// The index of the variable that `length` characters name, in any letter case; or -1.
int scope_find(const Scope *scope, const char *name, size_t length);

#endif
