// The inside of a nekadj_case, and the frame of every call on one. The frame swaps the host's
// settings, lets the idle ranks sleep, and turns an Error into a status and a message.
#ifndef NEKADJ_API_CASE_H
#define NEKADJ_API_CASE_H

#include "api/result.h"
#include "api/task.h"
#include "base/watch.h"
#include "io/system/files.h"
#include "lib/output/progress.h"

struct nekadj_case {
  MPI_Comm comm; // the caller's
  Host host;
  Log log;
  Progress progress; // of a search
  Error error;       // the latest

  bool is_open;
  bool is_busy; // a call is under way, so any other comes from a callback
  Team team;
  Model model;
  Task *task;     // or NULL
  Path temporary; // the folder for checkpoints, once there is one
};

// A call's work on the active ranks, which fills in the result.
typedef struct {
  nekadj_case *flow;
  Pool pool; // lasts for the call
  Request request;
  const void *arguments; // any others
  nekadj_result *result;
} Call;

typedef bool Work(Call *call, Error *error);

typedef enum {
  NEEDS_RUN,    // the work finds the task prepared, and the request's controls applied
  NEEDS_STEADY, // likewise
  NEEDS_CASE,   // it finds the simulation as the case has it
  NEEDS_MESH,   // likewise; but from a callback, as the call that is under way has it
} Need;

// Collective. Does a call's work. Start with {flow, .request, .arguments}.
nekadj_status case_call(Call call, Need need, Work *work, nekadj_result **result);

// Not collective. Keeps the error of a call that has failed, and returns its status.
nekadj_status case_conclude(nekadj_case *flow, bool succeeded, const Error *error);

// A watch that asks the host whether to stop, and passes it the lines of progress.
Watch case_watch(nekadj_case *flow);

// Collective, over the active ranks. Gives the case's options of checkpoints, in a temporary folder
// unless it names one.
bool case_checkpoints(nekadj_case *flow, ckpt_options *options, Error *error);

#endif
