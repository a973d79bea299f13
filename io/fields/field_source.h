// The interface through which field_read.c reads either format: a file of values, element by
// element, that is open on one rank. Messages leave the path to the caller.
#ifndef NEKADJ_IO_FIELDS_FIELD_SOURCE_H
#define NEKADJ_IO_FIELDS_FIELD_SOURCE_H

#include "sem/space/space.h"

typedef struct FieldSource FieldSource;

// Each format's own struct starts with this. An element's place is its index in the order stored.
struct FieldSource {
  Pool pool;
  const char *dataset;
  bool lacks_dataset; // which is why it did not open
  int components;     // as stored
  double time;
  // Zero where the file does not say; they must be set before `prepare`.
  int dimension, order;
  int64_t elements;
  bool has_positions;
  double precision; // the relative rounding of its numbers

  // Checks that the file holds that many elements, and makes room to read them.
  bool (*prepare)(FieldSource *source, Error *error);
  // The places of this rank's elements, in a file of the same mesh. NULL if they are their numbers.
  bool (*find)(FieldSource *source, const Mesh *mesh, int64_t *places, Error *error);
  // An element's positions, or the first components of its values: [count][the file's nodes].
  bool (*read)(FieldSource *source, int64_t place, bool positions, int count, double *values,
               Error *error);
  void (*close)(FieldSource *source);
};

// These two open a file of each format. They leave a source to be closed even if they fail. The
// texts must outlive their source. Not collective.
bool field_source_open_hdf5(const char *path, const char *dataset, FieldSource **source,
                            Error *error);
bool field_source_open_nek(const char *path, const char *dataset, FieldSource **source,
                           Error *error);

// Reads a file of the space's own mesh, each rank its own elements, and interpolates it to the
// space's order. Where elements disagree on a node, it gets the middle of their range. Collective.
bool field_source_sample(FieldSource *source, const Space *space, double *field, Error *error);

// Interpolates from a file of any mesh. Collective.
bool field_source_interpolate(FieldSource *source, const Space *space, double *field, Error *error);

#endif
