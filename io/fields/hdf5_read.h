// Reading HDF5 files on one rank. Nothing here is collective.
#ifndef NEKADJ_IO_FIELDS_HDF5_READ_H
#define NEKADJ_IO_FIELDS_HDF5_READ_H

#include <stdint.h>

#include "base/error.h"

// HDF5's hid_t, for whoever does not see its headers.
typedef int64_t Hdf5Id;

// For input: a failure of these two is an ERROR_INPUT, whose message leaves the path to the caller.
bool hdf5_read_open(const char *path, Hdf5Id *file, Error *error);

// An attribute of the root. Leaves the value alone if there is none.
bool hdf5_read_attribute(Hdf5Id file, const char *name, double *value, Error *error);

// For a run's own files: the attribute must be there, and a failure is an ERROR_RUN.
bool hdf5_read_real(const char *path, const char *name, double *value, Error *error);

#endif
