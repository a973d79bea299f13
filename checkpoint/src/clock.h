// The clock by which the solver's thread and the I/O thread time their events and pace their
// transfers.
#ifndef CKPT_CLOCK_H
#define CKPT_CLOCK_H

// Returns the seconds on CLOCK_MONOTONIC.
double ckpt_seconds(void);

#endif
