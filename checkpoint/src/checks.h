// The replay check. The first sweep hashes a few states that replays will reach anyway, and the
// first replay to reach each must find the same. All ranks check the same states.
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

// How many lie before this state.
int64_t ckpt_checks_before(const Checks *checks, int64_t state);

void ckpt_checks_free(Checks *checks);

// Collective; either may fail on this rank alone. The state is the working one.
bool ckpt_take_check(ckpt_handle *handle, int64_t state);
bool ckpt_check_replay(ckpt_handle *handle, int64_t state);

#endif
