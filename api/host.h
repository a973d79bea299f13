// The program that the library runs in: its callbacks, and the settings of its thread that the
// solver needs otherwise. They are swapped on the way in and out, and around every callback.
// Nothing here is collective.
#ifndef NEKADJ_API_HOST_H
#define NEKADJ_API_HOST_H

#include <fenv.h>
#include <hdf5.h>
#include <locale.h>

#include "base/log.h"

typedef struct {
  void (*log)(void *context, bool warning, const char *line);
  void *log_context;
  bool (*should_stop)(void *context);
  void *stop_context;

  locale_t plain; // the C locale, in which numbers have a decimal point

  // The host's own, while the library works.
  locale_t locale;
  fenv_t arithmetic;
  int threads;
  H5E_auto2_t print_error;
  void *print_context;
} Host;

// Returns false if there is no memory.
bool host_init(Host *host);

void host_free(Host *host);

// Whether MPI has been started, and not stopped.
bool host_has_mpi(void);

// Before and after the library's work.
void host_enter(Host *host);
void host_leave(const Host *host);

// During it: a log whose lines go to the host, and whether the host wants to stop.
Log host_log(Host *host);
bool host_wants_stop(Host *host);

#endif
