#include "base/profiler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

// A trace shows the phases and what they call, and no deeper.
enum { TRACED_DEPTH = 2, DEEPEST = 32 };

const char *const PHASE_NAMES[PHASES] = {"forward", "replay", "adjoint"};

bool profiler_create(double origin, bool traced, Profiler **created, Error *error) {
  Pool pool = {0};
  Profiler *profiler = pool_take(&pool, 1, sizeof *profiler);
  Span *spans = traced ? pool_take(&pool, MOST_SPANS, sizeof *spans) : NULL;
  if (!pool_check(&pool, error) || !profiler) {
    pool_free(&pool);
    return false;
  }
  profiler->pool = pool;
  profiler->origin = origin;
  profiler->spans = spans;
  for (int thread = 0; thread < THREADS; thread++)
    profiler->timers[profiler->timer_count++] =
        (Timer){.thread = thread, .parent = thread, .calls = 1};
  *created = profiler;
  return true;
}

void profiler_destroy(Profiler **profiler) {
  if (*profiler) pool_free(&(*profiler)->pool);
  *profiler = NULL;
}

// Zero if the table is full: the time then stays with the parent.
static int find_child(Profiler *profiler, int parent, const char *name) {
  int *link = &profiler->timers[parent].first_child;
  while (*link && strncmp(profiler->timers[*link].name, name, PROFILE_NAME - 1) != 0)
    link = &profiler->timers[*link].next_sibling;
  if (*link || profiler->timer_count == MOST_TIMERS) return *link;
  Timer *timer = &profiler->timers[profiler->timer_count];
  *timer = (Timer){.thread = profiler->timers[parent].thread, .parent = parent};
  snprintf(timer->name, sizeof timer->name, "%s", name);
  return *link = profiler->timer_count++;
}

static void charge(Profiler *profiler, int index, double start, double seconds) {
  if (profiler->timers[index].thread == THREAD_MAIN) profiler->last_end = start + seconds;
  profiler->timers[index].calls++;
  profiler->timers[index].seconds += seconds;
  if (!profiler->spans) return;
  int ancestor = index;
  for (int depth = 0; depth < TRACED_DEPTH; depth++) ancestor = profiler->timers[ancestor].parent;
  if (ancestor < THREADS && profiler->span_count++ < MOST_SPANS)
    profiler->spans[profiler->span_count - 1] = (Span){index, start - profiler->origin, seconds};
}

int profiler_open_timer(Profiler *profiler, const char *name) {
  const int index = find_child(profiler, profiler->current, name);
  if (index == 0) return 0;
  profiler->timers[index].started = clock_seconds();
  return profiler->current = index;
}

void profiler_close_timer(Profiler *profiler, int timer) {
  const double now = clock_seconds();
  while (timer > 0 && profiler->current >= timer) {
    const Timer *open = &profiler->timers[profiler->current];
    charge(profiler, profiler->current, open->started, now - open->started);
    profiler->current = open->parent;
  }
}

static bool make_room(Profiler *profiler, int64_t step) {
  if (step < profiler->step_capacity) return true;
  PhaseTimes *steps =
      pool_grow(&profiler->pool, profiler->steps, sizeof *steps, &profiler->step_capacity, step);
  if (steps) profiler->steps = steps;
  return steps != NULL;
}

void profiler_leave_step(Profiler *profiler, int timer, Phase phase, int64_t step) {
  if (!profiler) return;
  const double before = profiler->timers[timer].seconds;
  profiler_close_timer(profiler, timer);
  if (!make_room(profiler, step)) return;
  profiler->steps[step].calls[phase]++;
  profiler->steps[step].seconds[phase] += profiler->timers[timer].seconds - before;
}

void profiler_add_call(Profiler *profiler, int thread, const char *name, double start,
                       double seconds) {
  const int index =
      profiler ? find_child(profiler, thread == THREAD_MAIN ? profiler->current : thread, name) : 0;
  if (index == 0) return;
  const double counted =
      thread == THREAD_MAIN ? fmin(seconds, fmax(0, profiler->last_end - start)) : 0;
  charge(profiler, index, start + counted, seconds - counted);
}

static int find_counter(const Profiler *profiler, const char *name) {
  int index = 0;
  while (index < profiler->counter_count && strcmp(profiler->counters[index].name, name) != 0)
    index++;
  return index;
}

void profiler_count(Profiler *profiler, const char *name, double value) {
  const int index = profiler ? find_counter(profiler, name) : MOST_COUNTERS;
  if (index == MOST_COUNTERS) return;
  Counter *counter = &profiler->counters[index];
  if (index == profiler->counter_count) {
    *counter = (Counter){name, .least = value, .most = value};
    profiler->counter_count++;
  }
  counter->count++;
  counter->sum += value;
  counter->squares += value * value;
  counter->least = fmin(counter->least, value);
  counter->most = fmax(counter->most, value);
}

void profiler_stop(Profiler *profiler) {
  for (int thread = 0; thread < THREADS; thread++)
    profiler->timers[thread].seconds = clock_seconds() - profiler->origin;
}

Counter profiler_counter(const Profiler *profiler, const char *name) {
  const int index = find_counter(profiler, name);
  return index < profiler->counter_count ? profiler->counters[index] : (Counter){0};
}

PhaseTimes profiler_sum_steps(const Profiler *profiler, int64_t first, int64_t count) {
  PhaseTimes sum = {0};
  for (int64_t step = first; step < first + count && step < profiler->step_capacity; step++)
    for (int phase = 0; phase < PHASES; phase++) {
      sum.calls[phase] += profiler->steps[step].calls[phase];
      sum.seconds[phase] += profiler->steps[step].seconds[phase];
    }
  return sum;
}

void profiler_path(const Profiler *profiler, int timer, const char *separator, char *path,
                   size_t size) {
  int chain[DEEPEST], depth = 0;
  for (; timer >= THREADS && depth < DEEPEST; timer = profiler->timers[timer].parent)
    chain[depth++] = timer;
  path[0] = '\0';
  while (depth-- > 0) {
    const size_t used = strlen(path);
    snprintf(path + used, size - used, "%s%s", used ? separator : "",
             profiler->timers[chain[depth]].name);
  }
}
