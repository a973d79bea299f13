#include "app/resume/suspension.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"

// For starting and ending the job, which the program cannot time.
static const double MARGIN_SHARE = 0.1, LONGEST_MARGIN_SECONDS = 60;
// Suspending may have to finish one transfer, make one more, and move that to the archive.
static const double TRANSFERS_AHEAD = 3;

// Atomic, because the signal may reach any thread.
static atomic_bool signalled;

static void note_signal(int number) {
  (void)number;
  signalled = true;
}

void suspension_listen(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
}

bool suspension_is_signalled(void) {
  return signalled;
}

Suspension suspension_plan(double start_seconds, double wall_seconds, double transfer_seconds) {
  const double margin = fmin(MARGIN_SHARE * wall_seconds, LONGEST_MARGIN_SECONDS);
  return (Suspension){.deadline =
                          wall_seconds > 0 ? start_seconds + wall_seconds - margin : INFINITY,
                      .longest_transfer = transfer_seconds};
}

// A wall time that is too short for any work must not make a job requeue itself for ever.
bool suspension_is_due(Suspension *suspension) {
  const double now = clock_seconds();
  if (suspension->last_asked > 0)
    suspension->longest_step = fmax(suspension->longest_step, now - suspension->last_asked);
  suspension->last_asked = now;
  const double needed = suspension->longest_step + TRANSFERS_AHEAD * suspension->longest_transfer;
  return signalled || (suspension->progressed && now + needed >= suspension->deadline);
}
