// A flow's run from start to stop: its state, what is measured after each step, and when to end.
// The program, gradients and finite differences each run one. Everything here is collective.
#ifndef NEKADJ_SEM_STEPPING_SWEEP_H
#define NEKADJ_SEM_STEPPING_SWEEP_H

#include "sem/stepping/flow.h"
#include "sem/stepping/means.h"

typedef struct Sweep Sweep;

// Sees every state, the first included. Fails on every rank or on none.
typedef struct {
  bool (*see)(void *context, const Sweep *sweep, Error *error);
  void *context;
} SweepObserver;

struct Sweep {
  Pool *pool;
  const Flow *flow;
  FlowState state;
  SweepObserver observer; // optional
  Means means;            // optional: means_init turns them on. Replays leave them alone.
  double *previous;       // the last values, when stopping on a steady flow

  double *sizes; // of the steps so far, if they vary
  int64_t size_capacity;

  // Of the present state. At step 0, `dt` is the step to come.
  double dt, cfl, energy;
  double change; // the RMS of du/dt, when stopping on a steady flow
  bool finished;

  // Of the steps that this process took: their time in all, and the part that a replay takes too.
  int64_t timed_steps;
  double step_seconds, flow_seconds;

  StateParts parts; // what a sweep hands on besides its state, and replays leave alone
};

// The sweep's arrays live in the pool, and it must not move. Check the pool after.
void sweep_init(Sweep *sweep, Pool *pool, const Flow *flow);

// Goes to step 0, which the observer does not see yet.
bool sweep_reset(Sweep *sweep, const double *initial, Error *error);

// Takes up the state that is in place, whether reset or restored, and shows it to the observer.
bool sweep_begin(Sweep *sweep, Error *error);

// Resets and begins.
bool sweep_start(Sweep *sweep, const double *initial, Error *error);

// Fails if the flow has blown up.
bool sweep_step(Sweep *sweep, Error *error);

// Whether a run that stops on a steady flow has reached one. Not collective.
bool sweep_is_steady(const Sweep *sweep);

// The rule that repeats the `count` steps of the last run, which began at 0. It holds until this
// sweep runs again. Not collective.
Stepping sweep_steps_taken(const Sweep *sweep, int64_t count);

// Starts, and steps until finished.
bool sweep_run(Sweep *sweep, const double *initial, Error *error);

#endif
