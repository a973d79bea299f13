// A file of element-by-element velocities, open on one rank. Nothing here is collective, and
// messages leave the path to the caller.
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

// These leave a source to be closed even if they fail. The path outlives its source.
bool field_source_open_hdf5(const char *path, const char *dataset, FieldSource **source,
                            Error *error);
bool field_source_open_nek(const char *path, FieldSource **source, Error *error);

void field_source_close(FieldSource **source);

// The smallest and largest values that this rank's elements give each node's components, at the
// mesh's order: the largest in `high`, and minus the smallest in `low`.
bool field_source_sample(FieldSource *source, const Mesh *mesh, double *low, double *high,
                         Error *error);

#endif
