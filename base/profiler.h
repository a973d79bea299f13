// A call-path profiler in the manner of TAU, with nested timers and counted events for one rank.
// The solver and its adjoint record into it, and app/output/profile.h reports it. Nothing here is
// collective.
//
//   const int timer = profiler_enter(profiler, "convection");
//   ...
//   profiler_leave(profiler, timer);
//
// The functions that record accept NULL for a profiler that is off, and then cost only a test of
// that pointer. A timer around an MPI call is named after the call.
#ifndef NEKADJ_BASE_PROFILER_H
#define NEKADJ_BASE_PROFILER_H

#include <stdint.h>

#include "base/pool.h"

enum { PROFILE_NAME = 32, MOST_TIMERS = 1024, MOST_COUNTERS = 16, MOST_SPANS = 1 << 20 };

// The first two timers are the threads' roots, and are their own parents.
enum { THREAD_MAIN, THREAD_IO, THREADS };

// One call path. A parent comes before its children.
typedef struct {
  char name[PROFILE_NAME];
  int thread, parent, first_child, next_sibling; // zero for no child or sibling
  int64_t calls;
  double seconds, started;
} Timer;

typedef struct {
  const char *name;
  int64_t count;
  double sum, squares, least, most;
} Counter;

// One call, for a trace.
typedef struct {
  int timer;
  double start, seconds;
} Span;

typedef enum { PHASE_FORWARD, PHASE_REPLAY, PHASE_ADJOINT, PHASES } Phase;

extern const char *const PHASE_NAMES[PHASES];

typedef struct {
  int64_t calls[PHASES];
  double seconds[PHASES];
} PhaseTimes;

typedef struct {
  Pool pool;
  double origin;   // by clock_seconds
  double last_end; // of the main thread's latest call
  int timer_count, current, counter_count;
  Timer timers[MOST_TIMERS];
  Counter counters[MOST_COUNTERS];

  // By step, because strides are known only afterwards.
  int64_t step_capacity;
  PhaseTimes *steps;

  int64_t span_count; // of which the first MOST_SPANS are kept
  Span *spans;        // NULL without a trace
} Profiler;

// Creates a profiler whose root timers began at `origin`. If `traced`, it also keeps single calls.
bool profiler_create(double origin, bool traced, Profiler **created, Error *error);

// Frees a profiler, which may be NULL, and clears the pointer.
void profiler_destroy(Profiler **profiler);

// These two do the work of profiler_enter and profiler_leave for a profiler that is on.
int profiler_open_timer(Profiler *profiler, const char *name);
void profiler_close_timer(Profiler *profiler, int timer);

// Starts a timer inside the present one, and returns it. Once there are MOST_TIMERS, the time of a
// new one stays with its parent.
static inline int profiler_enter(Profiler *profiler, const char *name) {
  return profiler ? profiler_open_timer(profiler, name) : 0;
}

// Stops a timer, and any inside it that an error has left running.
static inline void profiler_leave(Profiler *profiler, int timer) {
  if (profiler) profiler_close_timer(profiler, timer);
}

// Leaves a phase's timer, and charges its time to a step as well.
void profiler_leave_step(Profiler *profiler, int timer, Phase phase, int64_t step);

// Records a call that was timed elsewhere. On the main thread it counts inside the present timer,
// less the part that other calls have covered.
void profiler_add_call(Profiler *profiler, int thread, const char *name, double start,
                       double seconds);

// Adds a sample to the counter of that name, which must outlive the profiler. Only the first
// MOST_COUNTERS names are counted.
void profiler_count(Profiler *profiler, const char *name, double value);

// Sets the roots' times, up to now.
void profiler_stop(Profiler *profiler);

// Returns the counter of that name, which is zeroed if nothing has been counted.
Counter profiler_counter(const Profiler *profiler, const char *name);

// Sums each phase's calls and time over `count` steps from `first` on.
PhaseTimes profiler_sum_steps(const Profiler *profiler, int64_t first, int64_t count);

// Writes a timer's call path: the names from below the root down to it, joined by the separator.
void profiler_path(const Profiler *profiler, int timer, const char *separator, char *path,
                   size_t size);

#endif
