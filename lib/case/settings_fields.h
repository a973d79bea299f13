// The sections of the transported fields: [VELOCITY], [TEMPERATURE], and [SCALAR01] to [SCALAR99].
// Each is called after its field, and has the same keys under its own names. Nothing here is
// collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_FIELDS_H
#define NEKADJ_LIB_CASE_SETTINGS_FIELDS_H

#include "lib/case/settings_readers.h"

typedef struct {
  const char *section, *boundary_section;
  const char *conductivity, *density, *source;
  int list; // a scalar's, among a mesh file's records
} FieldKeys;

// Returns the names of a field's sections and keys.
const FieldKeys *settings_field_keys(const Settings *settings, int field);

// Returns a field other than the velocity, for the readers to fill in.
FieldProblem *settings_scalar(Settings *settings, int field);

// Finds the case's fields, and reads their materials, initial values, sources and tolerances.
bool settings_read_fields(Settings *settings, Error *error);

// Reads each scalar's section of boundaries. Needs the velocity's boundaries.
bool settings_read_scalar_boundaries(Settings *settings, Error *error);

// Finds the field that a value names.
bool settings_read_field_name(const Settings *settings, CaseValue value, int *field, Error *error);

#endif
