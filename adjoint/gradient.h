// An objective and its gradient: joins the flow and an adjoint to the checkpoint library.
// Everything here is collective.
#ifndef NEKADJ_ADJOINT_GRADIENT_H
#define NEKADJ_ADJOINT_GRADIENT_H

#include <nekadj/checkpoint.h>

#include "adjoint/adjoint.h"
#include "sem/sweep.h"

// Both functions are optional.
typedef struct {
  // After the step that left the clock's state has been reversed.
  void (*reversed)(void *context, const Clock *clock, double adjoint_norm);
  void (*event)(void *context, const ckpt_event *event);
  void *context;
} GradientObserver;

typedef struct {
  Pool pool;
  Sweep *sweep;
  Goal goal;
  Adjoint *adjoint;
  ckpt_handle *checkpoints;
  GradientObserver observer;
  Error *error; // of the call in progress

  double objective;       // after gradient_forward
  double *by_initial;     // after gradient_reverse: the L2 gradient
  double adjoint_seconds; // in the adjoint's steps
} Gradient;

// Fills in the options' rank and ranks. The sweep outlives the gradient.
bool gradient_create(Sweep *sweep, Goal goal, ckpt_options options, Gradient **created,
                     Error *error);

void gradient_destroy(Gradient **gradient);

// Runs the sweep, and leaves the flow in its final state.
bool gradient_forward(Gradient *gradient, const double *initial, Error *error);

// Leaves the flow in any state.
bool gradient_reverse(Gradient *gradient, const double *initial, Error *error);

#endif
