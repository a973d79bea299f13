// Where a velocity field is stored.
#ifndef NEKADJ_IO_FIELD_NAME_H
#define NEKADJ_IO_FIELD_NAME_H

typedef struct {
  const char *path;    // of an HDF5 file, or a Nek5000 field file
  const char *dataset; // NULL for the file's final velocity
} FieldName;

#endif
