// Linked into a copy of the program, this brings on what the environment asks for.
//
//   SPOIL="scale F"             multiplies the gradient by F, and "node F" one of its values
//   AT_STEP="N RANK SIGNAL"     that rank raises the signal before its Nth step, replays included
//   AT_RENAME="N RANK SIGNAL"   the same before its main thread's Nth renaming of a file
//   AT_POLL, AT_REST            the same before a search's Nth poll of its watch, or its Nth rest
//
// N may be a list, such as 15,60.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adjoint/gradient/gradient.h"
#include "base/parallel.h"
#include "base/vector.h"

bool real_step(const Flow *flow, FlowState *state, Error *error) __asm__("__real_flow_step");
bool counted_step(const Flow *flow, FlowState *state, Error *error) __asm__("__wrap_flow_step");
int real_rename(const char *from, const char *to) __asm__("__real_rename");
int counted_rename(const char *from, const char *to) __asm__("__wrap_rename");

static void raise_if_asked(const char *variable, long count) {
  char *rest = getenv(variable);
  if (!rest) return;
  bool due = strtol(rest, &rest, 10) == count;
  while (*rest == ',') due |= strtol(rest + 1, &rest, 10) == count;
  if (!due) return;
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  if (is_main && strtol(rest, &rest, 10) == parallel_rank(MPI_COMM_WORLD))
    raise((int)strtol(rest, NULL, 10));
}

bool counted_step(const Flow *flow, FlowState *state, Error *error) {
  static _Thread_local long count;
  raise_if_asked("AT_STEP", ++count);
  return real_step(flow, state, error);
}

int counted_rename(const char *from, const char *to) {
  static _Thread_local long count;
  raise_if_asked("AT_RENAME", ++count);
  return real_rename(from, to);
}

bool real_poll(const Watch *watch, Error *error) __asm__("__real_watch_poll");
bool counted_poll(const Watch *watch, Error *error) __asm__("__wrap_watch_poll");
bool real_rest(const Watch *watch, bool milestone, Error *error) __asm__("__real_watch_rest");
bool counted_rest(const Watch *watch, bool milestone, Error *error) __asm__("__wrap_watch_rest");

// With COUNT set, rank 0 prints each count, so that a test knows how far they go.
static void count_event(const char *variable, long count) {
  if (getenv("COUNT") && parallel_rank(MPI_COMM_WORLD) == 0) printf("%s %ld\n", variable, count);
  raise_if_asked(variable, count);
}

bool counted_poll(const Watch *watch, Error *error) {
  static _Thread_local long count;
  count_event("AT_POLL", ++count);
  return real_poll(watch, error);
}

bool counted_rest(const Watch *watch, bool milestone, Error *error) {
  static _Thread_local long count;
  count_event("AT_REST", ++count);
  return real_rest(watch, milestone, error);
}

bool real_reverse(Gradient *gradient, Error *error) __asm__("__real_gradient_reverse");
bool spoiled_reverse(Gradient *gradient, Error *error) __asm__("__wrap_gradient_reverse");

bool spoiled_reverse(Gradient *gradient, Error *error) {
  const char *spoil = getenv("SPOIL"), *blank = spoil ? strchr(spoil, ' ') : NULL;
  if (!real_reverse(gradient, error)) return false;
  if (!blank) return true;
  const size_t size = gradient->design->size;
  if (!strncmp(spoil, "node", 4))
    gradient->result[size / 3] *= strtod(blank, NULL);
  else
    vector_scale(size, strtod(blank, NULL), gradient->result);
  return true;
}
