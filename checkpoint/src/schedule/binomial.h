// Griewank and Walther's binomial checkpointing, known as revolve. schedule.c asks it where to put
// each snapshot.
#ifndef CKPT_BINOMIAL_H
#define CKPT_BINOMIAL_H

#include <stdint.h>

// Returns how far to advance from a stored state so that `steps` >= 2 steps are reversed with the
// fewest replays. The snapshot that holds that state is one of `snapshots` >= 1.
int64_t ckpt_binomial_advance(int64_t steps, int64_t snapshots);

#endif
