#include "api/host.h"

#include <cblas.h>
#include <nekadj/nekadj.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"

extern char **environ;

bool host_init(Host *host) {
  *host = (Host){.plain = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
  return host->plain != (locale_t)0;
}

void host_free(Host *host) {
  freelocale(host->plain);
}

bool host_has_mpi(void) {
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started && !stopped;
}

// A host's traps would fire on a flow that blows up, and its rounding would change the bits.
void host_enter(Host *host) {
  host->locale = uselocale(host->plain);
  fegetenv(&host->arithmetic);
  fesetenv(FE_DFL_ENV);
  host->threads = openblas_get_num_threads();
  openblas_set_num_threads(1);
  H5Eget_auto2(H5E_DEFAULT, &host->print_error, &host->print_context);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void host_leave(const Host *host) {
  H5Eset_auto2(H5E_DEFAULT, host->print_error, host->print_context);
  openblas_set_num_threads(host->threads);
  fesetenv(&host->arithmetic);
  uselocale(host->locale);
}

static void pass_line(void *context, bool warning, const char *line) {
  Host *host = context;
  if (!host->log) return;
  host_leave(host);
  host->log(host->log_context, warning, line);
  host_enter(host);
}

Log host_log(Host *host) {
  return (Log){.speaks = true, .divert = pass_line, .context = host};
}

bool host_wants_stop(Host *host) {
  if (!host->should_stop) return false;
  host_leave(host);
  const bool wants = host->should_stop(host->stop_context);
  host_enter(host);
  return wants;
}

// Returns the names of the environment's variables, each between two '=', or NULL.
static char *list_variables(Pool *pool) {
  size_t size = 2;
  for (char **variable = environ; *variable; variable++) size += strcspn(*variable, "=") + 1;
  char *names = pool_take(pool, size, 1), *end = names;
  if (!names) return NULL;
  for (char **variable = environ; *variable; variable++)
    end += sprintf(end, "=%.*s", (int)strcspn(*variable, "="), *variable);
  *end = '=';
  return names;
}

// Open MPI leaves variables behind that make every mpirun which the host starts later fail.
bool nekadj_start_mpi(void) {
  int started = 0, provided = 0;
  MPI_Initialized(&started);
  if (started) return false;
  Pool pool = {0};
  const char *before = list_variables(&pool);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  char *after = list_variables(&pool), *rest = NULL;
  for (const char *name = before && after ? strtok_r(after, "=", &rest) : NULL; name;
       name = strtok_r(NULL, "=", &rest)) {
    const char *entry = pool_format(&pool, "=%s=", name);
    if (entry && !strstr(before, entry)) unsetenv(name);
  }
  pool_free(&pool);
  return true;
}

void nekadj_stop_mpi(void) {
  if (host_has_mpi()) MPI_Finalize();
}
