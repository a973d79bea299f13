// Values that are stored fields: file(FILE:/dataset), or a sum of such, each times a number. The
// settings read them as they read any vector, and the simulation loads them once it has a mesh.
// Nothing here is collective.
#ifndef NEKADJ_IO_CASE_CASE_STORED_H
#define NEKADJ_IO_CASE_CASE_STORED_H

#include "io/case/case_value.h"

typedef struct CaseStored {
  const struct CaseStored *next; // of the same case
  CaseValue source;
  int count;
  FieldName *names;
  double *factors; // which follow the controls; NULL for a file that stands alone
} CaseStored;

// Reads a value that calls file(...). The function cannot be evaluated, and is to be replaced.
bool case_stored_read(CaseValue value, VectorFunction *function, Error *error);

// Returns what a function stands for, if case_stored_read made it; or else NULL.
const CaseStored *case_stored_of(const VectorFunction *function);

// Returns the first of all that have been read from the case, or NULL.
const CaseStored *case_stored_first(const CaseFile *file);

#endif
