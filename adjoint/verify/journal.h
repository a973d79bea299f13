// The objectives of a check's runs, in their order. The check is deterministic, so a resumed one
// asks for the same runs again, and the journal answers those that it has. Under other rounding it
// asks for others, and the journal then drops the rest. Everything here is collective, unless it
// says otherwise.
#ifndef NEKADJ_ADJOINT_VERIFY_JOURNAL_H
#define NEKADJ_ADJOINT_VERIFY_JOURNAL_H

#include "adjoint/controls/design.h"
#include "base/watch.h"
#include "sem/stepping/parts.h"

typedef struct {
  uint64_t hash; // of the change to the controls
  double value;  // NaN for a run that failed
} JournalEntry;

typedef struct {
  Watch watch; // optional
  StateParts parts;
  int64_t capacity, count, asked;
  JournalEntry *entries;
  uint64_t last_hash;
} Journal;

// Not collective. It lives in the pool, and must not move. Check the pool after. Runs beyond the
// capacity are not kept.
void journal_init(Journal *self, Pool *pool, int64_t capacity);

// Gives the next run's objective, if it has one for that change. A run that failed is taken again,
// for its message.
bool journal_recall(Journal *self, const Design *design, const double *change, double *value);

// Keeps the objective of the run that it could not recall, and rests.
bool journal_keep(Journal *self, double value, Error *error);

#endif
