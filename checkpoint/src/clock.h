#ifndef CKPT_CLOCK_H
#define CKPT_CLOCK_H

// Seconds on CLOCK_MONOTONIC.
double ckpt_seconds(void);

#endif
