// The inside of a CaseFile, shared by the files that implement it.
#ifndef NEKADJ_IO_CASE_PRIVATE_H
#define NEKADJ_IO_CASE_PRIVATE_H

#include "base/pool.h"
#include "io/case_file.h"
#include "io/case_keys.h"
#include "io/expression.h"
#include "io/field_name.h"

// A key and its text. It comes from a line, from an override, or from neither: a default.
typedef struct CaseEntry {
  struct CaseEntry *next;
  const char *section, *key, *text;
  int line;
  const char *override;
} CaseEntry;

// The context of a VectorFunction.
typedef struct CaseVector {
  struct CaseVector *next;
  CaseFile *file;
  const char *section, *key;
  int dimension;
  Expression *components[3];
  FieldName stored; // in their place
} CaseVector;

// The scope holds x, y, z and t, and then the parameters.
enum { SCOPE_TIME = 3, SCOPE_FIRST_PARAMETER = 4 };

struct CaseFile {
  Pool pool;
  const char *path;
  CaseEntry *entries; // in the order that they were given
  Scope scope;
  int resolved_count, *resolved; // the parameters' indices in it, each after those that it uses
  CaseVector *vectors;
};

// NULL if there is none.
CaseEntry *case_entry_find(const CaseFile *file, const char *section, const char *key);

// Appends an entry that holds copies of the texts; NULL if there is no memory.
CaseEntry *case_entry_add(CaseFile *file, const char *section, const char *key, const char *text);

void case_entry_remove(CaseFile *file, const CaseEntry *entry);

// Puts the entry's place, or the file's name for NULL, in front of the message. Returns false.
bool case_entry_locate(const CaseFile *file, const CaseEntry *entry, Error *error);

// Builds the scope, and evaluates the parameters.
bool case_parameters_resolve(CaseFile *file, Error *error);

// Compiles an expression that may not use x, y, z or t. The error's message has no place.
bool case_constant_create(const CaseFile *file, const char *text, Expression **constant,
                          Error *error);

#endif
