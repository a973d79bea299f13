// The clock of a multistep method, and the weights of its next step: backward differences (BDF) and
// extrapolation (EXT), for steps of any sizes. The flow and its discrete adjoint take the same
// weights from here.
#ifndef NEKADJ_SEM_STEPPING_MULTISTEP_H
#define NEKADJ_SEM_STEPPING_MULTISTEP_H

#include <stdint.h>

enum { LEVELS = 3 };

typedef struct {
  int64_t step; // steps taken, which sets the order during start-up
  double time;
  double dt[LEVELS]; // the next step, the last one, and the one before
} Clock;

// Level 0 is the present one, and the others are older. The step solves
//   (beta B + nu A) u* = sum over j of (velocity[j] B u[j] + forcing[j] f[j]) + D' p*
// with p* = pressure[0] p[0] + pressure[1] p[1].
typedef struct {
  double beta;
  double velocity[LEVELS];
  double forcing[LEVELS];
  double pressure[2];
} StepWeights;

// Backward differences of the given order, or of a lower one during start-up, with extrapolation.
StepWeights multistep_weights(const Clock *clock, int order);

// The clock one step later. Its next step is as long as the one just taken.
Clock clock_after(Clock clock);

#endif
