// The objectives of a check's runs, in their order. The check is deterministic, so a resumed one
// asks for the same runs again, and the journal answers those that it has. Everything here is
// collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_VERIFY_JOURNAL_H
#define NEKADJ_ADJOINT_VERIFY_JOURNAL_H

#include "base/watch.h"
#include "sem/stepping/parts.h"

typedef struct {
  Watch watch; // optional
  StateParts parts;
  int64_t capacity, count, asked;
  double *values; // NaN for a run that failed
} Journal;

// Not collective. It lives in the pool, and must not move. Check the pool after. Runs beyond the
// capacity are not kept.
void journal_init(Journal *self, Pool *pool, int64_t capacity);

// Not collective. Gives the next run's objective, if it has one. A run that failed is taken again,
// for its message.
bool journal_recall(Journal *self, double *value);

// Keeps the objective of the run that it could not recall, and rests.
bool journal_keep(Journal *self, double value, Error *error);

#endif
