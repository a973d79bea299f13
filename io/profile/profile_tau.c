#include <inttypes.h>
#include <string.h>

#include "io/profile/profile_files.h"
#include "io/system/files.h"

#define ROOT ".TAU application"

typedef struct {
  const Profiler *profiler;
  Strides strides;
  int thread;
} ThreadProfile;

typedef struct {
  int64_t calls, subroutines;
  double exclusive, inclusive;
} Row;

static void add_timer(const Profiler *profiler, int index, Row *row) {
  const Timer *timers = profiler->timers;
  row->calls += timers[index].calls;
  row->inclusive += timers[index].seconds;
  row->exclusive += timers[index].seconds;
  for (int child = timers[index].first_child; child; child = timers[child].next_sibling) {
    row->subroutines += timers[child].calls;
    row->exclusive -= timers[child].seconds;
  }
}

// With no stream, these only count the rows.
static int print_row(FILE *stream, const char *name, Row row, const char *group) {
  if (stream)
    fprintf(stream, "\"%s\" %" PRId64 " %" PRId64 " %.0f %.0f 0 GROUP=\"%s\"\n", name, row.calls,
            row.subroutines, row.exclusive > 0 ? 1e6 * row.exclusive : 0, 1e6 * row.inclusive,
            group);
  return 1;
}

// A name's row sums all the paths that end in it, and stands where the first of them does.
static int print_flat_row(const ThreadProfile *profile, int index, FILE *stream) {
  const Profiler *profiler = profile->profiler;
  const char *name = profiler->timers[index].name;
  Row row = {0};
  for (int other = THREADS; other < profiler->timer_count; other++) {
    if (profiler->timers[other].thread != profile->thread ||
        strcmp(profiler->timers[other].name, name) != 0)
      continue;
    if (other < index) return 0;
    add_timer(profiler, other, &row);
  }
  return print_row(stream, name, row, strncmp(name, "MPI_", 4) == 0 ? "MPI" : "TAU_USER");
}

// The strides divide the phases' time in another way, so they have none that is theirs alone.
// In the group TAU_PHASE, ParaProf would open on one of them and hide all else.
static int print_strides(const ThreadProfile *profile, FILE *stream) {
  int rows = 0;
  for (int64_t i = 0, first = 0; i < profile->strides.count;
       first += profile->strides.lengths[i++]) {
    const PhaseTimes times =
        profiler_sum_steps(profile->profiler, first, profile->strides.lengths[i]);
    for (int phase = 0; phase < PHASES; phase++) {
      char name[64];
      snprintf(name, sizeof name, "%s [stride %" PRId64 "]", PHASE_NAMES[phase], i + 1);
      if (times.calls[phase] > 0)
        rows += print_row(stream, name, (Row){times.calls[phase], 0, 0, times.seconds[phase]},
                          "STRIDE");
    }
  }
  return rows;
}

static int print_rows(const ThreadProfile *profile, FILE *stream) {
  const Profiler *profiler = profile->profiler;
  Row root = {0};
  add_timer(profiler, profile->thread, &root);
  int rows = print_row(stream, ROOT, root, "TAU_DEFAULT");
  for (int index = THREADS; index < profiler->timer_count; index++) {
    if (profiler->timers[index].thread != profile->thread) continue;
    char path[1024] = ROOT " => ";
    profiler_path(profiler, index, " => ", path + strlen(path), sizeof path - strlen(path));
    Row row = {0};
    add_timer(profiler, index, &row);
    rows += print_flat_row(profile, index, stream);
    rows += print_row(stream, path, row, "TAU_CALLPATH");
  }
  return rows + (profile->thread == THREAD_MAIN ? print_strides(profile, stream) : 0);
}

static bool print_profile(const void *context, FILE *stream) {
  const ThreadProfile *profile = context;
  const Profiler *profiler = profile->profiler;
  fprintf(stream,
          "%d templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
          "<metadata><attribute>"
          "<name>Metric Name</name><value>TIME</value></attribute></metadata>\n",
          print_rows(profile, NULL));
  print_rows(profile, stream);
  fputs("0 aggregates\n", stream);
  if (profile->thread != THREAD_MAIN || profiler->counter_count == 0) return true;
  fprintf(stream, "%d userevents\n# eventname numevents max min mean sumsqr\n",
          profiler->counter_count);
  for (const Counter *counter = profiler->counters;
       counter < profiler->counters + profiler->counter_count; counter++)
    fprintf(stream, "\"%s\" %" PRId64 " %.16g %.16g %.16g %.16g\n", counter->name, counter->count,
            counter->most, counter->least, counter->sum / (double)counter->count, counter->squares);
  return true;
}

bool profile_write_tau(const Profiler *profiler, Strides strides, const char *folder, int rank,
                       Error *error) {
  for (int thread = 0; thread < THREADS; thread++)
    if (profiler->timers[thread].first_child &&
        !files_write(path_format("%s/profile.%d.0.%d", folder, rank, thread).text, print_profile,
                     &(ThreadProfile){profiler, strides, thread}, error))
      return false;
  return true;
}
