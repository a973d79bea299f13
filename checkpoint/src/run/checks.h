// What the first sweep noted of some states, for the replay check.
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

// Does nothing if that state has a check.
bool ckpt_checks_add(Checks *checks, Check check, Failure *failure);

// Returns NULL if that state has none.
Check *ckpt_checks_find(const Checks *checks, int64_t state);

// How many lie before this state.
int64_t ckpt_checks_before(const Checks *checks, int64_t state);

void ckpt_checks_free(Checks *checks);

#endif
