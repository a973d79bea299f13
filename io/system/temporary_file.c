// For fallocate.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "io/system/temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/parallel.h"

static bool open_file(TemporaryFile *file, int flags, Error *error) {
  file->descriptor = open(file->own_path.text, O_RDWR | flags, 0666);
  return file->descriptor >= 0 || files_fail(error, "write", file->path, errno);
}

// The folder may be one that only some machines have, and MPI-IO can hang when it finds that out.
bool temporary_file_create(TemporaryFile *file, MPI_Comm comm, const char *path, Error *error) {
  *file = (TemporaryFile){comm, path, path_temporary(path), -1};
  const bool first = parallel_rank(comm) == 0;
  return error_agree(comm, !first || open_file(file, O_CREAT | O_TRUNC, error), error) &&
         error_agree(comm, first || open_file(file, 0, error), error);
}

// Returns zero, or the errno value of the failure. Where the file system cannot allocate ahead,
// posix_fallocate would write to every block; we only see that there is room.
static int allocate(int descriptor, int64_t bytes) {
  if (TEMP_FAILURE_RETRY(fallocate(descriptor, 0, 0, bytes)) == 0) return 0;
  if (errno != EOPNOTSUPP && errno != ENOSYS) return errno;
  struct statvfs disk;
  if (fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0 &&
      (double)disk.f_bavail * (double)disk.f_frsize < (double)bytes)
    return ENOSPC;
  return ftruncate(descriptor, bytes) == 0 ? 0 : errno;
}

bool temporary_file_reserve(const TemporaryFile *file, int64_t bytes, Error *error) {
  const int cause = parallel_rank(file->comm) == 0 ? allocate(file->descriptor, bytes) : 0;
  return error_agree(file->comm, !cause || files_fail(error, "write", file->path, cause), error);
}

// ROMIO, the MPI-IO of MPICH and of Open MPI on some file systems, takes what comes before a colon
// for the name of a file system.
Path temporary_file_name_for_mpi(const TemporaryFile *file) {
  return strchr(file->own_path.text, ':') ? path_format("/dev/fd/%d", file->descriptor)
                                          : file->own_path;
}

bool temporary_file_finish(TemporaryFile *file, bool whole, Error *error) {
  if (file->descriptor >= 0) close(file->descriptor);
  file->descriptor = -1;
  if (parallel_rank(file->comm) == 0) {
    whole = whole && files_replace(file->own_path.text, file->path, error);
    if (!whole) unlink(file->own_path.text);
  }
  return error_agree(file->comm, whole, error);
}
