// A model made ready for one list of controls and one kind of objective: its sweep, its design and
// its gradient. It lasts while calls ask for the same, so that a repeated call only runs.
// Everything here is collective over the active ranks, unless it says otherwise.
#ifndef NEKADJ_API_TASK_H
#define NEKADJ_API_TASK_H

#include "api/callback.h"
#include "api/model.h"

// The arguments of a call.
typedef struct {
  int count;
  const nekadj_array *controls;
  const nekadj_objective *objective; // or NULL
  int direction_count;
  const nekadj_array *direction;
  enum { ADJOINT_UNUSED, ADJOINT_AS_GIVEN, ADJOINT_EXACT } adjoint;
} Request;

typedef struct {
  Pool pool;
  Model *model;
  const char *key; // the controls that it was asked for
  Sweep sweep;
  Steady *steady; // if the flow is
  Gradient *gradient;
  Callback callback; // of the present call, if it brings an objective

  double *change;       // of the design
  double *replacements; // initial values of all fields
  bool is_changed;      // the flow's data are not the case's
  bool pinned_mesh;     // by a number, which the design's change does not show
  bool bends_for_good;  // only a new simulation has the case's mesh again, to the last bit
} Task;

// Keeps the task if it suits the request, and otherwise replaces it. It may be NULL, and may be
// after a failure.
bool task_prepare(Task **task, Model *model, MPI_Comm active, const Request *request, Log *log,
                  Error *error);

// Gives the flow the request's controls, whose arrays it may point at until task_release.
bool task_apply(Task *task, const Request *request, Error *error);

// Not collective. Lets go of those arrays, whatever task_apply has returned.
void task_release(Task *task);

// Gives the flow the case's own controls again.
bool task_rest(Task *task, Error *error);

// Checks a caller's values for one control, and gives them in the shape of its part of a change.
bool task_take_part(const Task *task, int control, const nekadj_array *array, double *part,
                    Error *error);

// Leaves the model as the case has it. The task may be NULL.
void task_destroy(Task **task);

// The same for a model that is about to be freed, as it is.
void task_abandon(Task **task);

// Not collective. Whether a name is a parameter's or a signal's, which hides any other control's.
bool task_is_declared(const Settings *settings, const char *name);

// Not collective. Returns the field whose initial values a control of this name replaces, or -1.
int task_initial_field(const Settings *settings, const char *name);

#endif
