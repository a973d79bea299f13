// The list of the hashes and norms that the first sweep noted of some states, against which
// replay_check.h compares the replays.
#ifndef CKPT_CHECKS_H
#define CKPT_CHECKS_H

#include "failure.h"

typedef struct {
  int64_t state;
  uint64_t hash;
  double norm;
  bool passed;
} Check;

// A zeroed Checks is empty.
typedef struct {
  Check *items; // in order of their states
  int64_t count, capacity;
  bool inexact; // the run has met two kinds of arithmetic, so only norms can be compared
} Checks;

// Adds a check, unless its state has one.
bool ckpt_checks_add(Checks *checks, Check check, Failure *failure);

// Returns the check of a state, or NULL if it has none.
Check *ckpt_checks_find(const Checks *checks, int64_t state);

// Returns how many checks lie before this state.
int64_t ckpt_checks_before(const Checks *checks, int64_t state);

void ckpt_checks_free(Checks *checks);

#endif
