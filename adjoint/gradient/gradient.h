// An objective and its gradient by the adjoint method: a forward sweep, and then a reverse one, to
// which the checkpoint library presents the states again. For a steady flow, Newton's method and
// one linear solve stand in for the sweeps. The program, the library, the optimizer and the check
// call it. Everything here is collective.
#ifndef NEKADJ_ADJOINT_GRADIENT_GRADIENT_H
#define NEKADJ_ADJOINT_GRADIENT_GRADIENT_H

#include "adjoint/gradient/trajectory.h"
#include "adjoint/steppers/adjoint.h"

// Optional. Sees each step once it has been reversed, with the clock of the state that it left. It
// must not communicate, and may fail on some ranks only.
typedef struct {
  bool (*reversed)(void *context, const Clock *clock, double adjoint_norm, Error *error);
  void *context;
} GradientObserver;

typedef struct {
  Pool pool;
  Sweep *sweep;
  Design *design;       // design_apply changes the controls for the runs to come
  Objective *objective; // has its value after gradient_forward
  Adjoint *adjoint;
  Steady *steady; // or NULL, for a run with a trajectory
  Trajectory trajectory;
  GradientObserver observer;

  double *result;         // after gradient_reverse: the gradient, in the shape of a change
  int64_t timed_steps;    // that this process reversed
  double adjoint_seconds; // in those steps
} Gradient;

// Fills in the options' rank and ranks. The sweep and the initial field outlive the gradient.
bool gradient_create(Sweep *sweep, const Goal *goal, const double *initial, ckpt_options options,
                     Gradient **created, Error *error);

// The same with no checkpoints. A steady flow needs none, and is left in the sweep's state; its
// goal has no time integrals, and its method outlives the gradient. For a run, `steady` is NULL,
// and gradient_keep_states adds the checkpoints before the first gradient_forward.
bool gradient_create_bare(Sweep *sweep, Steady *steady, const Goal *goal, const double *initial,
                          Gradient **created, Error *error);
bool gradient_keep_states(Gradient *gradient, ckpt_options options, Error *error);

void gradient_destroy(Gradient **gradient);

// Runs the sweep, and leaves it in its final state.
bool gradient_forward(Gradient *gradient, Error *error);

// The two parts of gradient_reverse that take time, for measuring them: the adjoint starts from the
// sweep's present state, and reverses the step that leaves it.
bool gradient_start_adjoint(Gradient *gradient, Error *error);
bool gradient_step_back(Gradient *gradient, Error *error);

// Runs the adjoint back to the start, and fills in the result. Leaves the sweep in any state.
bool gradient_reverse(Gradient *gradient, Error *error);

// The same for any term. One that is known at the start needs only objective_prepare before it, and
// leaves the sweep alone.
bool gradient_of_term(Gradient *gradient, int term, Error *error);

#endif
