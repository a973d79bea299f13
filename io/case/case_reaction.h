// Forces and sources that depend on the state, such as `force = 0, Ra*Pr*temp`. The settings read
// every source through this. Nothing here is collective.
#ifndef NEKADJ_IO_CASE_CASE_REACTION_H
#define NEKADJ_IO_CASE_CASE_REACTION_H

#include "io/case/case_value.h"

// Reads a field's source: into its `reaction` if an expression names the state, and otherwise into
// its `source`, as case_value_field does. The problem has all its fields, with their names.
bool case_value_source(CaseValue value, const Problem *problem, FieldProblem *field, Error *error);

#endif
