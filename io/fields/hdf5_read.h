// Opening an HDF5 file on one rank and reading its attributes, for the readers of
// fields and of a folder's earlier results. Nothing here is collective.
#ifndef NEKADJ_IO_FIELDS_HDF5_READ_H
#define NEKADJ_IO_FIELDS_HDF5_READ_H

#include <stdint.h>

#include "base/error.h"

// HDF5's hid_t, for whoever does not see its headers.
typedef int64_t Hdf5Id;

// Opens a file that the user gave. A failure is an ERROR_INPUT, whose message leaves the path to
// the caller.
bool hdf5_read_open(const char *path, Hdf5Id *file, Error *error);

// Reads an attribute of a file's root or of a dataset, and leaves the value alone if there is none.
// It fails as hdf5_read_open does.
bool hdf5_read_attribute(Hdf5Id owner, const char *name, double *value, Error *error);

// Reads an attribute of the root of a run's own file. It must be there, and a failure is an
// ERROR_RUN.
bool hdf5_read_real(const char *path, const char *name, double *value, Error *error);

#endif
