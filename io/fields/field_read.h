// The reader of a stored velocity, for `startFrom` and file(...) in a case. It takes our HDF5 files
// and Nek5000's field files, at any order and on any number of ranks. A failure to read is an
// ERROR_INPUT, whose message starts with the path.
#ifndef NEKADJ_IO_FIELDS_FIELD_READ_H
#define NEKADJ_IO_FIELDS_FIELD_READ_H

#include "io/fields/field_name.h"
#include "sem/space/space.h"

// Reads the field's time; or else its file's, or else zero. Not collective.
bool field_read_time(FieldName name, double *time, Error *error);

// Reads the field, and interpolates it to the space's order. Each rank reads its own elements, and
// refuses a file of another mesh. Where elements disagree on a node, it gets the middle of their
// range. Collective.
bool field_read(const Space *space, FieldName name, double *field, Error *error);

#endif
