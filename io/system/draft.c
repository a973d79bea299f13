// For fallocate.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "io/system/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/parallel.h"

static bool open_file(Draft *draft, int flags, Error *error) {
  draft->descriptor = open(draft->temporary.text, O_RDWR | flags, 0666);
  return draft->descriptor >= 0 || files_fail(error, "write", draft->path, errno);
}

// The folder may be one that only some machines have, and MPI-IO can hang when it finds that out.
bool draft_create(Draft *draft, MPI_Comm comm, const char *path, Error *error) {
  *draft = (Draft){comm, path, path_temporary(path), -1};
  const bool first = parallel_rank(comm) == 0;
  return error_agree(comm, !first || open_file(draft, O_CREAT | O_TRUNC, error), error) &&
         error_agree(comm, first || open_file(draft, 0, error), error);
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

bool draft_reserve(const Draft *draft, int64_t bytes, Error *error) {
  const int cause = parallel_rank(draft->comm) == 0 ? allocate(draft->descriptor, bytes) : 0;
  return error_agree(draft->comm, !cause || files_fail(error, "write", draft->path, cause), error);
}

// ROMIO, the MPI-IO of MPICH and of Open MPI on some file systems, takes what comes before a colon
// for the name of a file system.
Path draft_name_for_mpi(const Draft *draft) {
  return strchr(draft->temporary.text, ':') ? path_format("/dev/fd/%d", draft->descriptor)
                                            : draft->temporary;
}

bool draft_finish(Draft *draft, bool whole, Error *error) {
  if (draft->descriptor >= 0) close(draft->descriptor);
  draft->descriptor = -1;
  if (parallel_rank(draft->comm) == 0) {
    whole = whole && files_replace(draft->temporary.text, draft->path, error);
    if (!whole) unlink(draft->temporary.text);
  }
  return error_agree(draft->comm, whole, error);
}
