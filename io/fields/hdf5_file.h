// The parallel HDF5 writer under field_file.h. It writes arrays that have a block of rows for each
// element, and knows nothing of what they mean.
#ifndef NEKADJ_IO_FIELDS_HDF5_FILE_H
#define NEKADJ_IO_FIELDS_HDF5_FILE_H

#include "sem/mesh/mesh.h"

typedef union {
  double real;
  int64_t integer;
} Number;

typedef struct {
  const char *name;
  bool is_integer;
  Number value;
} FileAttribute;

typedef struct {
  const char *name; // a path; its groups are made as needed
  bool is_integer;
  int element_rows;
  int columns; // an array of one column has one dimension
  // Gives an element's values: [element_rows][columns].
  void (*fill)(const void *context, LocalIndex element, Number *values);
  const void *context;
  int attribute_count;
  const FileAttribute *attributes; // equal on all ranks
} FileArray;

typedef struct {
  const Mesh *mesh;
  int attribute_count;
  const FileAttribute *attributes; // of the root, and equal on all ranks
  int array_count;
  const FileArray *arrays;
} FileContents;

// Writes the contents with the elements in global order. An old file stays until the new one is
// whole. Collective.
bool hdf5_file_write(const char *path, const FileContents *contents, Error *error);

#endif
