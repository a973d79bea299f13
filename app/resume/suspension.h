// When to stop a run so that it can be resumed: on SIGUSR1, or in time for the wall time. Nothing
// here is collective; a run is suspended once any rank finds that it is due.
#ifndef NEKADJ_APP_RESUME_SUSPENSION_H
#define NEKADJ_APP_RESUME_SUSPENSION_H

#include <stdbool.h>

typedef struct {
  double deadline; // by clock_seconds, with a margin; infinite without a wall time
  double last_asked, longest_step, longest_transfer;
  bool progressed; // this process has taken or reversed a new step
} Suspension;

// From now on SIGUSR1 is noted, and no longer kills the process.
void suspension_listen(void);

bool suspension_is_signalled(void);

// `wall_seconds` is zero for no limit. `transfer_seconds` is what a checkpoint is known to take.
Suspension suspension_plan(double start_seconds, double wall_seconds, double transfer_seconds);

// Ask between any two steps.
bool suspension_is_due(Suspension *suspension);

#endif
