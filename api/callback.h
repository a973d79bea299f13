// The caller's objective, as the solver sees it. It shows the function each state that counts, as a
// table, keeps its values, and turns its gradient into a load. Everything here is collective over
// the active ranks, unless it says otherwise.
#ifndef NEKADJ_API_CALLBACK_H
#define NEKADJ_API_CALLBACK_H

#include "api/host.h"
#include "api/points.h"
#include "api/team.h"
#include "sem/stepping/flow.h"

typedef struct {
  const nekadj_objective *given;
  Host *host;
  const Team *team;

  // On the active ranks.
  Pool *pool;
  const Points *points;
  const Operators *operators;
  size_t columns;
  double *fields, *gradient; // [point][column]
  int64_t *steps;            // the given ones, in order
  double *values;            // [step]
  int64_t capacity;
} Callback;

// Checks the objective, and takes room from the pool.
bool callback_prepare(Callback *self, Pool *pool, const Points *points, const Flow *flow,
                      Error *error);

// Not collective. Refuses a step of the sum beyond the last of a run.
bool callback_check_end(const Callback *self, int64_t last, Error *error);

// Calls the function, if the state counts in its sum or it has none. Adds the derivative to a load
// of all fields, unless that is NULL. It serves as an ExternalObjective's function.
bool callback_evaluate(void *context, const FlowState *state, double *load, Error *error);

// An idle rank's part in one call of the function. A failure reaches it again when the work is
// done.
void callback_join(Callback *self, Notice notice);

// Not collective. The sum of the values, in the order of the steps.
double callback_total(const Callback *self);

#endif
