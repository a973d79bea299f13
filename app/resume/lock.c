#include "app/resume/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "io/system/files.h"

// The ranks of a killed job take about a second to follow the first.
static const double PATIENCE_SECONDS = 2;

// Returns zero, or the errno value of the failure.
static int set_lock(const Lock *lock, short type) {
  struct flock whole = {.l_type = type, .l_whence = SEEK_SET};
  return fcntl(lock->descriptor, F_SETLK, &whole) == 0 ? 0 : errno;
}

static bool open_lock(Lock *lock, const char *folder, Error *error) {
  lock->descriptor = open(path_join(folder, ".lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  lock->open = lock->descriptor >= 0;
  return lock->open || files_fail(error, "write in", folder, errno);
}

static bool wait_to_be_alone(const Lock *lock, const char *folder, Log *log, Error *error) {
  const double deadline = clock_seconds() + PATIENCE_SECONDS;
  int cause = 0;
  while ((cause = set_lock(lock, F_WRLCK)) == EAGAIN || cause == EACCES) {
    if (clock_seconds() > deadline)
      return error_set(error, ERROR_INPUT,
                       "%s is in use by another run; wait for it, or choose another --out", folder);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  }
  if (cause)
    log_warning(log, "cannot lock %s (%s), so nothing keeps a second run out of it", folder,
                strerror(cause));
  return true;
}

// Every rank keeps a shared lock, so that the folder stays taken while any of them might write.
bool lock_take(Lock *lock, MPI_Comm comm, const char *folder, Log *log, Error *error) {
  const bool first = parallel_rank(comm) == 0;
  bool alone = true;
  if (first) {
    alone = open_lock(lock, folder, error) && wait_to_be_alone(lock, folder, log, error);
    if (alone) (void)set_lock(lock, F_RDLCK);
  }
  if (!error_agree(comm, alone, error)) return false;
  if (!first && open_lock(lock, folder, error)) (void)set_lock(lock, F_RDLCK);
  return error_agree(comm, lock->open, error);
}

void lock_release(Lock *lock) {
  if (lock->open) close(lock->descriptor);
  *lock = (Lock){0};
}
