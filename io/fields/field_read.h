// The reader of a stored vector or scalar, for `startFrom` and file(...) in a case. It takes our
// HDF5 files and Nek5000's field files, at any order and on any number of ranks. A failure to read
// is an ERROR_INPUT, whose message starts with the path.
#ifndef NEKADJ_IO_FIELDS_FIELD_READ_H
#define NEKADJ_IO_FIELDS_FIELD_READ_H

#include "io/fields/field_name.h"
#include "sem/space/space.h"

// Finds whether the file has the dataset, and fails only if it cannot be read. Not collective.
bool field_read_has(FieldName name, bool *has, Error *error);

// Reads the field's time; or else its file's, or else zero. Not collective.
bool field_read_time(FieldName name, double *time, Error *error);

// Reads a scalar into a space of one component, and a vector into any other. Unless the name asks
// for interpolation, it refuses a file of another mesh. Collective.
bool field_read(const Space *space, FieldName name, double *field, Error *error);

#endif
