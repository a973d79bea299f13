// A file of which each rank writes some bytes, such as a Nek5000 field or a trace. They go through
// MPI-IO, which takes the locks that NFS needs when several machines write to one page. A rank's
// first failure sticks, and is reported to all when the file is closed.
#ifndef NEKADJ_IO_SYSTEM_SHARED_FILE_H
#define NEKADJ_IO_SYSTEM_SHARED_FILE_H

#include "base/pool.h"
#include "io/system/temporary_file.h"

typedef struct {
  Pool pool;
  TemporaryFile temporary;
  MPI_File handle;
  char *batch; // pieces that follow one another, and are yet to be written
  int64_t batch_start;
  size_t batch_size;
  bool sound;
  Error *error;
} SharedFile;

// Starts a new file under a temporary name. Unless this fails, shared_file_close must follow. The
// path and the error outlive it. Collective.
bool shared_file_open(SharedFile *file, MPI_Comm comm, const char *path, Error *error);

// Writes bytes at an offset, now or with a later batch. No two ranks may put the same byte. Not
// collective.
void shared_file_put(SharedFile *file, int64_t offset, const void *data, size_t size);

// Writes what was put so far, and then claims the disk up to the furthest of the ranks' ends, which
// must be the file's. Collective.
void shared_file_reserve(SharedFile *file, int64_t end);

// Writes what is left, and puts the file in place. The old file stays until the new one is whole
// and on the disk. Collective.
bool shared_file_close(SharedFile *file);

// Returns where this rank's block of bytes starts, if the ranks' blocks follow one another.
// Collective.
int64_t shared_file_block_start(MPI_Comm comm, int64_t bytes);

#endif
