// The decision to stop a run so that it can be resumed: on SIGUSR1, or in time for the end of its
// wall time. The recorder asks between steps. Nothing here is collective; a run is suspended once
// any rank finds that it is due.
#ifndef NEKADJ_APP_RESUME_SUSPENSION_H
#define NEKADJ_APP_RESUME_SUSPENSION_H

#include <stdbool.h>

typedef struct {
  double deadline; // by clock_seconds, with a margin; infinite without a wall time
  double last_asked, longest_step, longest_transfer;
  bool progressed; // this process has taken or reversed a new step
} Suspension;

// Installs the handler that notes SIGUSR1, which then no longer kills the process.
void suspension_listen(void);

// Tells whether this process has had the signal.
bool suspension_is_signalled(void);

// Sets the deadline of a run. `wall_seconds` is zero for no limit, and `transfer_seconds` is what
// writing a checkpoint is known to take.
Suspension suspension_plan(double start_seconds, double wall_seconds, double transfer_seconds);

// Tells whether the signal has come, or the time that is left would not cover another step and a
// suspension. Ask between any two steps.
bool suspension_is_due(Suspension *suspension);

#endif
