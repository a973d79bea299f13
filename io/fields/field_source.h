// The interface through which field_read.c reads either format: a file of velocities, element by
// element, that is open on one rank. Nothing here is collective, and messages leave the path to the
// caller.
#ifndef NEKADJ_IO_FIELDS_FIELD_SOURCE_H
#define NEKADJ_IO_FIELDS_FIELD_SOURCE_H

#include "sem/mesh/mesh.h"

typedef struct FieldSource FieldSource;

// Each format's own struct starts with this.
struct FieldSource {
  Pool pool;
  double time;
  // Zero where the file does not say; `attach` then takes the mesh's.
  int dimension, order;
  int64_t elements;
  bool has_positions;
  double precision; // the relative rounding of its numbers

  // Prepares to read the elements of a mesh, whose dimension and element count are the file's.
  bool (*attach)(FieldSource *source, const Mesh *mesh, Error *error);
  // An element's velocity, or positions, at the file's order: [axis][node].
  bool (*read)(FieldSource *source, LocalIndex element, bool positions, double *values,
               Error *error);
  void (*close)(FieldSource *source);
};

// These two open a file of each format. They leave a source to be closed even if they fail. The
// path must outlive its source.
bool field_source_open_hdf5(const char *path, const char *dataset, FieldSource **source,
                            Error *error);
bool field_source_open_nek(const char *path, FieldSource **source, Error *error);

// Closes and frees a source, which may be NULL.
void field_source_close(FieldSource **source);

// Reads this rank's elements at the mesh's order. Elements may disagree on a node that they share,
// so `high` gets the largest value of each node's components, and `low` gets minus the smallest.
bool field_source_sample(FieldSource *source, const Mesh *mesh, double *low, double *high,
                         Error *error);

#endif
