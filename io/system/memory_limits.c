#include "io/system/memory_limits.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/system/files.h"

// The number at a place in a file's first line, from 0; otherwise the fallback.
static double read_number(const char *path, int place, double fallback) {
  char line[256] = "", *next = line;
  FILE *stream = fopen(path, "r");
  if (!stream) return fallback;
  if (!fgets(line, sizeof line, stream)) line[0] = '\0';
  fclose(stream);
  double number = fallback;
  for (int i = 0; i <= place; i++) {
    const char *start = next;
    number = strtod(start, &next);
    if (next == start) return fallback;
  }
  return number;
}

double memory_limit_of_machine(void) {
  const long pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : INFINITY;
}

static double room_under(int resource, int place_in_statm) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  const double pages = read_number("/proc/self/statm", place_in_statm, 0);
  return fmax(0, (double)limit.rlim_cur - pages * (double)sysconf(_SC_PAGESIZE));
}

double memory_limit_of_process(void) {
  return fmin(room_under(RLIMIT_AS, 0), room_under(RLIMIT_DATA, 5));
}

// A group is held by the limits of all those above it. `folder` is used up.
static void climb(const char *mount, char *folder, const char *name, double *limit, int *group) {
  for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
    *end = '\0';
    const Path path = path_format("%s%s/%s", mount, folder, name);
    struct stat status;
    const double bytes = read_number(path.text, 0, INFINITY);
    if (isinf(bytes) || bytes > *limit || stat(path.text, &status) != 0) continue;
    *limit = bytes;
    *group = (int)(status.st_ino % INT_MAX);
  }
}

double memory_limit_of_group(const char *root, int *group) {
  char line[PATH_MAX];
  double limit = INFINITY;
  *group = 0;
  FILE *stream = fopen(path_join(root, "proc/self/cgroup").text, "r");
  if (!stream) return limit;
  // A line is "NUMBER:CONTROLLERS:FOLDER", with no controllers in version 2.
  while (fgets(line, sizeof line, stream)) {
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':'),
         *folder = controllers ? strchr(controllers + 1, ':') : NULL;
    if (!folder) continue;
    *folder++ = '\0';
    const bool unified = !controllers[1];
    if (!unified && !strstr(controllers, "memory")) continue;
    const Path mount = path_join(root, unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    climb(mount.text, folder, unified ? "memory.max" : "memory.limit_in_bytes", &limit, group);
  }
  fclose(stream);
  return limit;
}

double memory_peak(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * (double)usage.ru_maxrss;
}
