// Atomic replacement of a file that several ranks write. They write a temporary file, which then
// takes the place of the real one. The HDF5 writer and shared_file.h use it. Everything here is
// collective, except temporary_file_name_for_mpi.
//
// Set OMPI_MCA_sharedfp=^lockedfile,sm before MPI starts. We have no use for shared file pointers,
// and those of Open MPI 4.1 overflow a buffer on a long path and hang if one rank cannot make them.
// It opens no file without one kind, and the kind that is left leaks a kilobyte for each file.
#ifndef NEKADJ_IO_SYSTEM_TEMPORARY_FILE_H
#define NEKADJ_IO_SYSTEM_TEMPORARY_FILE_H

#include <stdint.h>

#include "io/system/files.h"

typedef struct {
  MPI_Comm comm;
  const char *path; // of the finished file; it outlives this struct
  Path own_path;
  int descriptor;
} TemporaryFile;

// Makes an empty file that every rank can write. Even if that fails, temporary_file_finish must
// follow.
bool temporary_file_create(TemporaryFile *file, MPI_Comm comm, const char *path, Error *error);

// Claims rank 0's number of bytes on the disk, so that a full one shows before the writes.
bool temporary_file_reserve(const TemporaryFile *file, int64_t bytes, Error *error);

// Returns the name by which MPI-IO is to open the file.
Path temporary_file_name_for_mpi(const TemporaryFile *file);

// Puts the file in place if it is whole, on which the ranks must agree, and otherwise removes it.
// Each rank must have synced its own writes.
bool temporary_file_finish(TemporaryFile *file, bool whole, Error *error);

#endif
